#include "lib/profile/sample_counts.h"

#include <math.h>

/* Means of runs and normalised weights are rounded, so their multiples are not quite whole. */
#define ROUNDING 1e-6L

static uint64_t counted_samples(const fg_profile *profile, size_t column)
{
	const uint64_t *samples = profile->columns[column].samples;
	uint64_t sum = 0;

	for (size_t node = 0; samples && node < profile->node_count; node++)
		sum += samples[node];
	return sum;
}

static long double in_mean_samples(fg_weight weight, fg_weight total, uint64_t samples)
{
	return (long double)fg_weight_value(weight) * (long double)samples / fg_weight_value(total);
}

static fg_counting counting_of(const fg_profile *profile, size_t column)
{
	const fg_column *weights = &profile->columns[column];
	const uint64_t samples = profile->measures[column].samples;

	if (samples == 0 || samples > INT64_MAX)
		return FG_COUNTING_UNKNOWN;
	/* In a sum, only some of the inputs may have been counted. */
	if (counted_samples(profile, column) == samples)
		return FG_COUNTING_BY_STACK;
	for (size_t node = 0; node < profile->node_count; node++) {
		if (fg_weight_is_zero(weights->self[node]))
			continue;
		const long double count =
			in_mean_samples(weights->self[node], weights->total, samples);

		if (fabsl(count - fmaxl(1, roundl(count))) > ROUNDING)
			return FG_COUNTING_UNKNOWN;
	}
	return fg_weight_is_zero(weights->total) ? FG_COUNTING_UNKNOWN : FG_COUNTING_BY_WEIGHT;
}

fg_unfiltered fg_unfiltered_of(const fg_profile *whole)
{
	fg_unfiltered unfiltered = {0};

	for (size_t column = 0; column < whole->column_count; column++) {
		unfiltered.totals[column] = whole->columns[column].total;
		unfiltered.countings[column] = counting_of(whole, column);
	}
	return unfiltered;
}

void fg_profile_recount(fg_profile *part, const fg_unfiltered *whole)
{
	for (size_t column = 0; column < part->column_count; column++) {
		fg_measure *measure = &part->measures[column];
		const fg_weight total = whole->totals[column], kept = part->columns[column].total;
		/* Of the samples that weigh nothing, only a count by stack can tell. */
		uint64_t samples = fg_weight_compare(kept, total) < 0 ? 0 : measure->samples;

		if (whole->countings[column] == FG_COUNTING_BY_STACK &&
		    part->columns[column].samples)
			samples = counted_samples(part, column);
		else if (whole->countings[column] == FG_COUNTING_BY_WEIGHT)
			samples = (uint64_t)roundl(in_mean_samples(kept, total, measure->samples));
		fg_measure_shrink(measure, total, kept, samples);
	}
}
