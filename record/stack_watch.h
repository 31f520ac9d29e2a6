/* Repeated reads of one thread's stack, and what they show of the moments in between.
 *
 * A word is lent to a sample only if a read before the sample and one after it agree on it. It
 * may still have changed and changed back, so the further those reads are from the sample, the
 * more reads in a row must agree. */
#ifndef FG_RECORD_STACK_WATCH_H
#define FG_RECORD_STACK_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	FG_WATCH_HISTORY = 128,
	/* Fills the words that are in doubt. They are then no address, so a walk ends there. */
	FG_WATCH_DOUBT = 0xfd,
};

typedef struct fg_stack_read {
	uint64_t began, ended;
	uint64_t samples; /* Of the thread, since the read before. */
} fg_stack_read;

/* Set `top`, and the rest to zero. */
typedef struct fg_stack_watch {
	uint64_t top;
	uint64_t *words; /* The last read, from `top` downwards. */
	uint32_t *since; /* For each, the first of the reads in a row that found this value. */
	size_t count, capacity;
	uint32_t reads;
	uint64_t samples; /* Since the last read. */
	fg_stack_read history[FG_WATCH_HISTORY];
} fg_stack_watch;

typedef enum fg_verdict {
	FG_VERDICT_NEVER,
	FG_VERDICT_NOT_YET, /* More reads may settle it. */
	FG_VERDICT_SO_FAR,  /* Ready, and the next read may prove more words. */
	FG_VERDICT_READY,
} fg_verdict;

/* Takes every sample of the thread: they measure how long it ran between two reads. */
void fg_stack_watch_count(fg_stack_watch *watch, uint64_t time);

/* Takes a read of the `count` words below the top. False if memory ran out. */
bool fg_stack_watch_add(fg_stack_watch *watch, const uint64_t *words, size_t count, uint64_t began,
			uint64_t ended);

/* Finds the read `*from` which a word must have kept its value, to count for a sample at `time`.
 * `period` is the CPU time between samples, or 0 if unknown. All samples up to the last read have
 * been counted. */
fg_verdict fg_stack_watch_judge(const fg_stack_watch *watch, uint64_t time, uint64_t period,
				uint32_t *from);

/* Do the reads reach the end of the kernel's copy, and agree with its outer part? */
bool fg_stack_watch_continues(const fg_stack_watch *watch, uint32_t from, uint64_t sp,
			      const uint8_t *copy, size_t size);

/* Writes the stack from `start`, where a copy that it continues ends, up to the top. Words
 * in doubt are left as they are. */
void fg_stack_watch_lend(const fg_stack_watch *watch, uint32_t from, uint64_t start, uint8_t *out);

void fg_stack_watch_free(fg_stack_watch *watch);

#endif
