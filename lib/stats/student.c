#include "lib/stats/student.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum {
	MOST_TERMS = 200
};

/* 1 + d1 / (1 + d2 / (1 + ...)), summed from the front by Lentz's method. Start with both the
 * value and `above` at 1. */
typedef struct fraction {
	double value, above, below;
} fraction;

/* Returns whether the term still changed the value. */
static bool add_term(fraction *f, double term)
{
	f->above = 1 + term / f->above;
	f->below = 1 / (1 + term * f->below);
	f->value *= f->above * f->below;
	return fabs(f->above * f->below - 1) > 2 * DBL_EPSILON;
}

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). It converges
 * quickly for x below (a + 1) / (a + b + 2). */
static double beta_fraction(double x, double a, double b)
{
	fraction f = {1, 1, 0};
	bool changed = add_term(&f, -(a + b) * x / (a + 1));
	int sign;

	for (int m = 1; changed && m <= MOST_TERMS; m++) {
		changed = add_term(&f, m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)));
		changed |=
			add_term(&f, -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)));
	}
	const double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);

	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * f.value);
}

double fg_student_tail(double t, double df)
{
	const double x = df / (df + t * t), a = df / 2, b = 0.5;
	const double both_tails =
		x < (a + 1) / (a + b + 2) ? beta_fraction(x, a, b) : 1 - beta_fraction(1 - x, b, a);

	return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

double fg_student_quantile(double tail, double df)
{
	double low = 0, high = 1;

	while (fg_student_tail(high, df) > tail && high < 1e100)
		high *= 2;
	for (int step = 0; step < 50; step++) {
		const double middle = (low + high) / 2;

		*(fg_student_tail(middle, df) > tail ? &low : &high) = middle;
	}
	return high;
}
