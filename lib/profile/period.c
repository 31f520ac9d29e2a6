#include "lib/profile/period.h"

#include "lib/profile/amount.h"

/* A few round numbers share a small divisor by chance, or because someone typed them. */
#define CONVINCING_DIVISOR 1000
#define CONVINCING_COUNT 10

void fg_period_clues_add(fg_period_clues *clues, const fg_profile *profile, size_t column)
{
	for (size_t node = 0; node < profile->node_count; node++) {
		const fg_weight weight = profile->columns[column].self[node];

		if (fg_weight_is_zero(weight))
			continue;
		clues->divisor = fg_common_divisor(weight.whole, clues->divisor);
		clues->count++;
		clues->sum += fg_weight_value(weight);
		clues->has_fraction |= weight.fraction != 0;
		clues->has_one_or_two |= weight.whole <= 2;
	}
}

/* The period, or 0 if the clues do not tell. */
static double conclude(const fg_period_clues *clues)
{
	if (clues->has_fraction || clues->count < 2)
		return 0;
	/* perf starts a hardware event with a period of 1, so the mean must be small too. */
	if (clues->has_one_or_two)
		return clues->sum <= FG_LARGEST_MEAN_COUNT * (double)clues->count ? 1 : 0;
	if (clues->divisor >= CONVINCING_DIVISOR ||
	    (clues->divisor > 1 && clues->count >= CONVINCING_COUNT))
		return (double)clues->divisor;
	return 0;
}

void fg_period_infer(const fg_period_clues clues[2], double periods[2])
{
	const fg_period_clues both = {fg_common_divisor(clues[0].divisor, clues[1].divisor),
				      clues[0].count + clues[1].count, clues[0].sum + clues[1].sum,
				      clues[0].has_fraction || clues[1].has_fraction,
				      clues[0].has_one_or_two || clues[1].has_one_or_two};

	for (int side = 0; side < 2; side++) {
		/* The sides may have been sampled at different rates, but that takes real evidence.
		 */
		const double own =
			clues[side].count >= CONVINCING_COUNT ? conclude(&clues[side]) : 0;

		periods[side] = own > 0 ? own : conclude(&both);
	}
}

void fg_period_of_sides(const fg_profile *pair, double periods[2])
{
	fg_period_clues clues[2] = {{0}};

	periods[0] = periods[1] = 0;
	/* Means of runs tell nothing, and whoever had the runs has already looked at them. */
	if (pair->repeats.count == 0 && pair->measures[0].runs == 0) {
		fg_period_clues_add(&clues[0], pair, 0);
		fg_period_clues_add(&clues[1], pair, 1);
		fg_period_infer(clues, periods);
	}
	for (int side = 0; side < 2; side++) {
		const fg_measure *measure = &pair->measures[side];

		if (measure->samples > 0)
			periods[side] = fg_weight_value(pair->columns[side].total) *
					(double)fg_measure_runs(measure) / (double)measure->samples;
	}
	/* A side of which a filter left nothing cannot show its period. */
	for (int side = 0; side < 2; side++)
		if (periods[side] == 0 && fg_weight_is_zero(pair->columns[side].total))
			periods[side] = periods[!side];
}
