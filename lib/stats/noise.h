/* Telling a change from noise. docs/method.md explains the model. */
#ifndef FG_STATS_NOISE_H
#define FG_STATS_NOISE_H

#include "lib/profile/profile.h"

/* One quantity over the runs of one side. Start from {0}. */
typedef struct fg_moments {
	double count, mean, squares; /* The last is the sum of squared distances from the mean. */
} fg_moments;

void fg_moments_add(fg_moments *moments, double value);

/* The variance between the runs of a side, pooled over both. 0 with one run a side. */
double fg_moments_variance(const fg_moments sides[2]);

/* The prior: what noise to expect of a quantity before looking at its own runs. */
typedef struct fg_noise {
	double periods[2]; /* By side; 0 if unknown. */
	double spread; /* The standard deviation beyond counting noise, as a share of the mean. */
	/* Waits may vary by any amount, so the prior must not soften the spread seen. */
	bool has_waits;
} fg_noise;

/* The variance from counting alone, in one run, of a quantity with these moments. */
double fg_noise_counting_variance(const fg_noise *noise, const fg_moments sides[2]);

typedef struct fg_change {
	double before, after; /* Means. */
	double error;	      /* The standard error of their difference. */
	double df;	      /* Degrees of freedom. 0 if the noise cannot be judged. */
} fg_change;

fg_change fg_change_measure(const fg_moments sides[2], const fg_noise *noise);

/* The same for the square roots of the quantity, whose moments are `roots`. */
fg_change fg_change_measure_roots(const fg_moments sides[2], const fg_moments roots[2],
				  const fg_noise *noise);

/* The difference in standard errors. 0 if it cannot be judged. */
double fg_change_t_statistic(const fg_change *change);

/* For each node of a comparison, whether its total changed by no more than noise explains at 95 %
 * confidence: that between runs if the profile has them, else counting noise. `periods` is as in
 * fg_noise. The caller frees `*is_noise`, which is NULL if there is nothing to judge by. */
fg_status fg_noise_find(const fg_profile *pair, const double periods[2], bool **is_noise,
			fg_error *error);

/* Fills `self` and `total`, which are by node, with one of the profile's repeated runs. */
void fg_noise_load_run(const fg_profile *pair, uint32_t run, double *self, double *total);

#endif
