/* Each function's weight in each run. A function is a frame of the matched profile. */
#ifndef FG_DIFF_ANALYSIS_TALLY_H
#define FG_DIFF_ANALYSIS_TALLY_H

#include "lib/stats/noise.h"

typedef enum fg_basis {
	FG_SELF,
	FG_TOTAL, /* With callees; a recursive stack counts once. */
} fg_basis;

typedef struct fg_tally {
	const fg_profile *profile;
	size_t run_count, before_runs;
	bool is_paired;	    /* The runs were made in rounds. */
	double *weights[2]; /* By basis, then function, then run. */
	double *run_totals;
	bool *is_outermost; /* By node: none of its callers is the same function. */

	/* The time spent waiting, as the sum of both sides' means. It is counted only if the runs
	 * are too few to show how it varies, since such a weight cannot be tested. */
	double *unproven_waits; /* By function, with its callees. */
	double unproven_wait_total;

	/* How fast the machine was in each run: a factor on all of its weights, around 1. */
	double *drifts;
	bool has_drifts;		  /* If not, they are all 1. */
	double drift_ratio;		  /* After over before. */
	fg_noise raw_noise, steady_noise; /* For weights as recorded, and with drift divided out. */
} fg_tally;

/* `stated_period` is that of --period, or 0. Call fg_drift_measure next. The tally must be freed
 * even after a failure. */
fg_status fg_tally_make(fg_tally *tally, const fg_profile *pair, double stated_period,
			fg_error *error);
void fg_tally_free(fg_tally *tally);

/* One weight for each run. */
static inline const double *fg_tally_row(const fg_tally *tally, uint32_t function, fg_basis basis)
{
	return tally->weights[basis] + (size_t)function * tally->run_count;
}

/* The weight of one sample on the side where it is larger, or 0 if it is unknown. */
double fg_tally_period(const fg_tally *tally);

/* With `steady`, each run's drift is divided out first. */
void fg_tally_moments(const fg_tally *tally, const double *row, bool steady, fg_moments sides[2]);
fg_change fg_tally_change(const fg_tally *tally, uint32_t function, fg_basis basis, bool steady);

/* The t statistic of the change, with the drift divided out. */
double fg_tally_t_statistic(const fg_tally *tally, uint32_t function, fg_basis basis);

/* How much a stack's mean weight grew, beyond the drift. */
double fg_tally_growth(const fg_tally *tally, uint32_t node);

#endif
