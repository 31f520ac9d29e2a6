/* Finding a benchmark's timed loop among its samples. The harness says how long the loop ran, and
 * prints that soon after. But checks and teardown may come in between. */
#ifndef FG_DIFF_BENCHMARKS_TIMED_LOOP_H
#define FG_DIFF_BENCHMARKS_TIMED_LOOP_H

#include "diff/harnesses/results.h"

/* Narrows `*span` to the `duration` in which the loop most likely ran. The profile's timeline must
 * be in order, and `in_harness` is by node. False if memory ran out. */
bool fg_timed_loop_find(const fg_profile *profile, const bool *in_harness, double duration,
			fg_time_span *span);

/* The index of the first sample after `time`. */
size_t fg_timeline_after(const fg_timeline *timeline, uint64_t time);

#endif
