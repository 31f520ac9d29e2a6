#include "record/stat/tally.h"

#include <math.h>

void fg_reading_join(fg_counter_value *reading, fg_counter_value other_cores)
{
	reading->value += other_cores.value;
	reading->running += other_cores.running;
	/* They are started and read one after the other. Going by the longer time would make that
	 * gap look like multiplexing. */
	if (reading->enabled == 0 ||
	    (other_cores.enabled > 0 && other_cores.enabled < reading->enabled))
		reading->enabled = other_cores.enabled;
}

static uint64_t growth(uint64_t from, uint64_t to)
{
	return to > from ? to - from : 0;
}

void fg_reading_add_span(fg_counter_value *sum, fg_counter_value from, fg_counter_value to)
{
	/* A counter's times stand still while its task sleeps, and what it counted is exact. */
	bool was_off_cpu = to.enabled == from.enabled;

	sum->value += growth(from.value, to.value);
	sum->enabled += was_off_cpu ? 1 : growth(from.enabled, to.enabled);
	sum->running += was_off_cpu ? 1 : growth(from.running, to.running);
}

void fg_count_totals_add(fg_count_totals *tally, fg_counter_value reading)
{
	double value = (double)reading.value;

	tally->enabled += (double)reading.enabled;
	tally->running += fmin((double)reading.running, (double)reading.enabled);
	tally->scaled |= reading.running < reading.enabled;
	if (reading.running == 0)
		return;
	if (reading.running < reading.enabled)
		value = round(value * (double)reading.enabled / (double)reading.running);

	/* Welford's method, since the squares of large counts would swallow a small spread. */
	double step = value - tally->mean;

	tally->runs++;
	tally->mean += step / (double)tally->runs;
	tally->squared_deviations += step * (value - tally->mean);
	tally->least = tally->runs == 1 ? value : fmin(tally->least, value);
	tally->most = fmax(tally->most, value);
}

double fg_count_totals_deviation(const fg_count_totals *tally)
{
	return tally->runs < 2 ? NAN : sqrt(tally->squared_deviations / (double)(tally->runs - 1));
}
