/* Telling a change from noise. docs/method.md explains the model. */
#ifndef FG_STATS_NOISE_H
#define FG_STATS_NOISE_H

#include "lib/profile/profile.h"

/* One quantity over the runs of one side. Start from {0}. */
typedef struct fg_moments {
	double count, mean, squares; /* The last is the sum of squared distances from the mean. */
} fg_moments;

void fg_moments_add(fg_moments *moments, double value);

/* The standard deviation, or 0 with fewer than two values. */
double fg_moments_deviation(const fg_moments *moments);

/* The variance between the runs of a side, pooled over both. 0 with one run a side. */
double fg_moments_variance(const fg_moments sides[2]);

/* For runs that were made in pairs: leaves only the spread that the two runs of a pair do not
 * share. `differences` are the moments of after minus before. */
static inline void fg_moments_pair(fg_moments sides[2], const fg_moments *differences)
{
	sides[0].squares = sides[1].squares = differences->squares / 2;
}

/* Stands for infinitely many degrees of freedom. */
#define FG_EXACT_DF 1000

/* A timer samples at even intervals, which leaves less counting noise than random samples would:
 * down to this fraction of the variance. Rounds are trusted to show it. */
#define FG_EVEN_SAMPLING_GAIN 4.0

/* The prior: what noise to expect of a quantity before looking at its own runs. */
typedef struct fg_noise {
	double periods[2]; /* By side; 0 if unknown. */
	double spread; /* The standard deviation beyond counting noise, as a share of the mean. */
	/* Waits may vary by any amount, so the prior must not soften the spread seen. */
	bool has_waits;
	bool is_exact;	/* Every event was counted. */
	bool is_paired; /* The moments have been through fg_moments_pair. */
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
