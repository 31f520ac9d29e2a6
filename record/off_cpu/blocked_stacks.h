/* Fetches the stacks of blocked threads from their processes, for --wall. The kernel tells an
 * ordinary user when a thread leaves the CPU, but takes no sample there. It also takes none of a
 * thread that was already blocked at the attach. */
#ifndef FG_RECORD_OFF_CPU_BLOCKED_STACKS_H
#define FG_RECORD_OFF_CPU_BLOCKED_STACKS_H

#include "lib/native/process/perf_record.h"

enum {
	/* A look is due at each multiple of so many nanoseconds. It is no round number, so that it
	 * does not beat against a program's timers. */
	FG_SLEEPERS_TICK = 991003
};

/* Start from {0}. For the thread that empties the rings. */
typedef struct fg_sleepers {
	struct fg_sleeper *known; /* Those that have switched since they were last looked at. */
	uint8_t *stack;
	uint64_t refusals;
	bool timers_are_exact;
} fg_sleepers;

/* Takes every record as it arrives. */
void fg_sleepers_notice(fg_sleepers *sleepers, const fg_record *record);

/* Passes on an FG_RECORD_ASLEEP for each wait that has lasted `patience` nanoseconds, once. */
void fg_sleepers_look(fg_sleepers *sleepers, uint64_t patience, fg_record_sink *sink,
		      void *context);
void fg_sleepers_free(fg_sleepers *sleepers);

#endif
