/* Which stacks go on beyond the kernel's copy, and where they end. For any thread. */
#ifndef FG_RECORD_CAPTURE_DEEP_STACKS_H
#define FG_RECORD_CAPTURE_DEEP_STACKS_H

#include "record/capture/processes.h"

enum {
	/* Reading more would keep the program waiting for a tenth of the default period. */
	FG_DEEPEST_STACK = 1 << 20
};

/* Looks up the sample's stack, unless that is known. Returns the same as the next. */
size_t fg_deep_stack_learn(fg_processes *table, const fg_record *sample);

/* How many bytes follow the sample's copy. It is 0 if that is unknown, or if they are too many. */
size_t fg_deep_stack_rest(fg_processes *table, const fg_watched_process *process,
			  const fg_perf_sample *sample);

uint64_t fg_sample_stack_pointer(const fg_perf_sample *sample); /* Or 0. */

#endif
