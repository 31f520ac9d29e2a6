/* Turns threads' switches, and the stacks fetched while they slept, into time off the CPU. */
#ifndef FG_RECORD_WAITS_H
#define FG_RECORD_WAITS_H

#include "lib/base/buffer.h"
#include "lib/native/perf_record.h"

/* Time off the CPU that ended at the record's time. */
typedef struct fg_wait {
	fg_record record; /* A sample with the duration as its period, and no stack. */
	bool preempted;
	fg_str frames; /* As given to fg_waits_remember; empty if the stack is unknown. */
} fg_wait;

typedef void fg_wait_sink(void *context, const fg_wait *wait);

/* Set the first group of fields, and the rest to zero. For the writing thread. */
typedef struct fg_waits {
	fg_wait_sink *sink;
	void *context;
	uint64_t delayed_until; /* Waits are divided at this time. 0 for none. */

	struct fg_waiter *threads;
	/* In nanoseconds. Of the time blocked, some has its stack by sampling and some has none. */
	uint64_t blocked, estimated, stackless, preempted;
	uint64_t gaps; /* Waits whose end was lost. */
	bool failed;   /* Memory ran out. */
} fg_waits;

/* Takes every record in time order, before the tasks do. */
void fg_waits_add(fg_waits *waits, const fg_record *record);

/* For an FG_RECORD_ASLEEP: an empty buffer for its frames, or NULL if the thread had woken. */
fg_buffer *fg_waits_remember(fg_waits *waits, const fg_record *asleep);

/* Ends every wait at `time`. */
void fg_waits_finish(fg_waits *waits, uint64_t time);

/* `refusals` counts the stacks that the kernel would not show. */
void fg_waits_tell(const fg_waits *waits, uint64_t refusals, const fg_notes *notes);
void fg_waits_free(fg_waits *waits);

#endif
