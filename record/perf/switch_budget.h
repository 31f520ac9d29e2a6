/* Bounds what the kernel's samples at context switches cost, for --wall.
 *
 * Each sample copies a stack, which takes longer than the switch itself. While a program switches
 * faster than the budget allows, samples are taken only in ticks that are drawn at random, so the
 * waits that begin in them are a fair sample of all. */
#ifndef FG_RECORD_PERF_SWITCH_BUDGET_H
#define FG_RECORD_PERF_SWITCH_BUDGET_H

#include "lib/native/process/records.h"
#include "record/perf/sampler.h"

/* Start from {0}. For the thread that empties the rings. */
typedef struct fg_switch_budget {
	uint64_t switches; /* Off the CPU, since `counted_from`. The caller adds to it. */
	uint64_t counted_from, tick;
	uint64_t extra_ticks; /* How many are skipped for each that is sampled, on average. */
	unsigned short seed[3];
} fg_switch_budget;

/* Call it after each round. Passes on an FG_RECORD_SWITCH_WEIGHT for each draw. */
void fg_switch_budget_apply(fg_switch_budget *budget, const fg_sampler *sampler,
			    fg_record_sink *sink, void *context);

#endif
