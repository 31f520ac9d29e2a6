/* Recovers the part of a stack that lies beyond the kernel's copy, from the living process.
 *
 * A sample whose copy ends below the top of its stack is held back, and its thread is read after
 * each such sample. record/stack_watch.h decides what those reads prove. */
#ifndef FG_RECORD_DEEP_H
#define FG_RECORD_DEEP_H

#include "lib/cli/values.h"
#include "lib/native/unwind.h"
#include "record/queue.h"

typedef struct fg_deep_options {
	bool off;
} fg_deep_options;

extern const fg_option fg_deep_option_table[];

enum {
	FG_DEEP_CPU_SLOTS = 64,
	FG_DEEP_THREAD_SLOTS = 4096,
};

/* Start from {options}. */
typedef struct fg_deep {
	const fg_deep_options *options;

	/* Of the thread that empties the rings. */
	struct fg_deep_thread *threads, *to_read;
	uint64_t *scratch;
	size_t watched_bytes, lent_in_round;
	uint64_t samples, started_at, swept_at, search_debt_until;
	uint64_t last_cut[FG_DEEP_CPU_SLOTS]; /* The time of such a sample, by CPU. */
	uint64_t too_large;
	int refusal; /* An errno. */
	bool timers_are_exact;

	/* Of the writing thread. */
	uint64_t written, inferred, cut;

	/* By thread: rises while reads are of no use, and is below 0 after a cut stack. */
	_Atomic int16_t needless[FG_DEEP_THREAD_SLOTS];
} fg_deep;

/* For the thread that empties the rings: every record as it arrives. Sets `undecided` on a sample
 * that may be cut. */
void fg_deep_notice(fg_deep *deep, fg_queued *item);

/* After the rings were emptied: replaces undecided samples by longer ones where it can, and reads
 * the threads of new ones. Returns the time from which records must still be held back. `period`
 * is the CPU time between samples, or 0 if unknown. */
uint64_t fg_deep_settle(fg_deep *deep, fg_queue *queue, fg_queued **items, size_t count,
			uint64_t period);

/* Nanoseconds until the rings should be emptied again, and at most `longest`. */
uint64_t fg_deep_patience(const fg_deep *deep, uint64_t period, uint64_t longest);

/* For the writing thread: how the sample's stack came out. */
void fg_deep_learn(fg_deep *deep, const fg_record *record, const fg_user_stack *stack);

void fg_deep_tell(const fg_deep *deep, const fg_notes *notes);
void fg_deep_free(fg_deep *deep);

#endif
