#include "lib/stats/ratio.h"

#include <math.h>

#include "lib/stats/median.h"
#include "lib/stats/noise.h"
#include "lib/stats/student.h"

/* A neighbour that wakes up for one run spoils one pair. So from this many pairs on, the mean is
 * trimmed at both ends, and its error is that of Tukey and McLaughlin. */
#define FEWEST_TRIMMED_PAIRS 8
#define TRIMMED_SHARE 0.15

fg_ratio fg_ratio_of_pairs(double *growths, size_t count)
{
	const size_t cut =
		count < FEWEST_TRIMMED_PAIRS ? 0 : (size_t)((double)count * TRIMMED_SHARE);
	fg_moments kept = {0}, winsorized = {0};

	fg_median(growths, count);
	for (size_t i = 0; i < count; i++) {
		if (i >= cut && i < count - cut)
			fg_moments_add(&kept, growths[i]);
		fg_moments_add(&winsorized,
			       fmin(fmax(growths[i], growths[cut]), growths[count - cut - 1]));
	}
	const double df = kept.count - 1;

	return (fg_ratio){kept.mean, df > 0 ? sqrt(winsorized.squares / (kept.count * df)) : 0, df};
}

fg_ratio fg_ratio_of_groups(double growth, const double variances[2], const double dfs[2])
{
	const double sum = variances[0] + variances[1];

	return (fg_ratio){growth, sqrt(sum),
			  sum * sum /
				  (pow(variances[0], 2) / dfs[0] + pow(variances[1], 2) / dfs[1])};
}

bool fg_ratio_is_clear(const fg_ratio *ratio, double tail)
{
	return ratio->df > 0 &&
	       fabs(ratio->growth) > ratio->error * fg_student_quantile(tail, ratio->df);
}
