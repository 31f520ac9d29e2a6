#include "lib/base/student.h"

#include <math.h>

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22), summed from
 * the far end. It converges quickly for x below (a + 1) / (a + b + 2). */
static double beta_fraction(double x, double a, double b)
{
	double rest = 0;
	int sign;

	for (int m = 200; m >= 0; m--) {
		rest = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / (1 + rest);
		if (m > 0)
			rest = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / (1 + rest);
	}
	const double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);

	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * (1 + rest));
}

double fg_student_tail(double t, double freedom)
{
	const double x = freedom / (freedom + t * t), a = freedom / 2, b = 0.5;
	const double both_tails =
		x < (a + 1) / (a + b + 2) ? beta_fraction(x, a, b) : 1 - beta_fraction(1 - x, b, a);

	return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

double fg_student_quantile(double tail, double freedom)
{
	double low = 0, high = 1;

	while (fg_student_tail(high, freedom) > tail && high < 1e100)
		high *= 2;
	for (int step = 0; step < 50; step++) {
		const double middle = (low + high) / 2;

		*(fg_student_tail(middle, freedom) > tail ? &low : &high) = middle;
	}
	return high;
}
