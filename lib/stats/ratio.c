#include "lib/stats/ratio.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/stats/noise.h"
#include "lib/stats/student.h"

/* A neighbour that wakes up for one run spoils one pair. So from this many pairs on, the mean is
 * trimmed at both ends, and its error is that of Tukey and McLaughlin. */
#define FEWEST_TRIMMED_PAIRS 8
#define TRIMMED_SHARE 0.15

static double growth_of(const fg_pair *pair)
{
	return log(pair->after / pair->before);
}

static int compare_pairs(const void *left, const void *right)
{
	return FG_COMPARE(growth_of(left), growth_of(right));
}

fg_ratio fg_ratio_of_pairs(fg_pair *pairs, size_t count)
{
	const size_t cut =
		count < FEWEST_TRIMMED_PAIRS ? 0 : (size_t)((double)count * TRIMMED_SHARE);
	fg_moments kept = {0}, winsorized = {0}, before = {0};
	fg_pair sums = {0};

	qsort(pairs, count, sizeof *pairs, compare_pairs);
	for (size_t i = 0; i < count; i++) {
		const size_t nearest_kept = i < cut ? cut : i < count - cut ? i : count - cut - 1;

		if (nearest_kept == i) {
			fg_moments_add(&kept, growth_of(&pairs[i]));
			fg_moments_add(&before, pairs[i].before);
		}
		fg_moments_add(&winsorized, growth_of(&pairs[nearest_kept]));
		sums.before += pairs[i].before;
		sums.after += pairs[i].after;
	}
	const double df = kept.count - 1;

	return (fg_ratio){kept.mean, df > 0 ? sqrt(winsorized.squares / (kept.count * df)) : 0, df,
			  before.mean, growth_of(&sums)};
}

fg_ratio fg_ratio_of_groups(fg_pair means, const double variances[2], const double dfs[2])
{
	const double sum = variances[0] + variances[1];

	return (fg_ratio){growth_of(&means), sqrt(sum),
			  sum * sum /
				  (pow(variances[0], 2) / dfs[0] + pow(variances[1], 2) / dfs[1]),
			  means.before, growth_of(&means)};
}

bool fg_ratio_is_clear(const fg_ratio *ratio, double tail)
{
	return ratio->df > 0 &&
	       fabs(ratio->growth) > ratio->error * fg_student_quantile(tail, ratio->df);
}
