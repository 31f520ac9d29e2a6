#include "record/perf/switch_budget.h"

#include <stdlib.h>

#include "lib/base/clock.h"
#include "record/off_cpu/blocked_stacks.h"

enum {
	NANOSECONDS_PER_SAMPLE = 50000,
	COUNTING_NANOSECONDS = 20000000,
};

void fg_switch_budget_apply(fg_switch_budget *budget, const fg_sampler *sampler,
			    fg_record_sink *sink, void *context)
{
	const uint64_t now = fg_clock_now(), elapsed = now - budget->counted_from;
	const bool was_limited = budget->extra_ticks > 0;

	if (!sampler->switch_ring_size || now / FG_BLOCKED_STACKS_TICK == budget->tick)
		return;
	budget->tick = now / FG_BLOCKED_STACKS_TICK;
	if (elapsed >= COUNTING_NANOSECONDS) {
		budget->extra_ticks = budget->switches * NANOSECONDS_PER_SAMPLE / elapsed;
		budget->switches = 0;
		budget->counted_from = now;
	}
	if (!was_limited && budget->extra_ticks == 0)
		return;
	const uint64_t one_in = budget->extra_ticks + 1;
	const bool is_drawn = erand48(budget->seed) * (double)one_in < 1;

	fg_sampler_pause_switches(sampler, !is_drawn);
	/* The record's time lies on the side where samples are certain to be taken. */
	sink(context, &(fg_record){.kind = FG_RECORD_SWITCH_WEIGHT,
				   .time = is_drawn ? fg_clock_now() : now,
				   .switch_weight = is_drawn ? one_in : 0});
}
