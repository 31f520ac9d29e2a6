/* Fetches the stacks of blocked threads from their processes, for --wall. The kernel tells an
 * ordinary user when a thread leaves the CPU, but takes no sample there. */
#ifndef FG_RECORD_SLEEPERS_H
#define FG_RECORD_SLEEPERS_H

#include "lib/native/perf_record.h"

enum {
	FG_SLEEPERS_TICK = 1000000 /* Nanoseconds between two looks. */
};

/* Start from {0}. For the thread that empties the rings. */
typedef struct fg_sleepers {
	struct fg_sleeper *known; /* Those that have switched since they were last looked at. */
	uint8_t *stack;
	uint64_t refusals;
	uint64_t look_began, look_interval;
} fg_sleepers;

/* Takes every record as it arrives. */
void fg_sleepers_notice(fg_sleepers *sleepers, const fg_record *record);

/* Passes on an FG_RECORD_ASLEEP for threads that have blocked since the last look. */
void fg_sleepers_look(fg_sleepers *sleepers, fg_record_sink *sink, void *context);
void fg_sleepers_free(fg_sleepers *sleepers);

#endif
