/* By what factor a quantity changed between two sets of runs. Times vary by factors, so the work is
 * done on logarithms. */
#ifndef FG_STATS_RATIO_H
#define FG_STATS_RATIO_H

#include <stdbool.h>
#include <stddef.h>

typedef struct fg_ratio {
	double growth;	    /* The logarithm of after over before. */
	double error;	    /* Its standard error. */
	double df;	    /* Degrees of freedom. 0 if the noise cannot be judged. */
	double before;	    /* The mean of the runs before that `growth` stands for. */
	double mean_growth; /* That of the sides' plain means, with no run trimmed. */
} fg_ratio;

typedef struct fg_pair {
	double before, after; /* Both above 0. */
} fg_pair;

/* Reorders the pairs, of which there must be at least one. */
fg_ratio fg_ratio_of_pairs(fg_pair *pairs, size_t count);

/* Welch's method, from the variance of each side's mean logarithm and its degrees of freedom. */
fg_ratio fg_ratio_of_groups(fg_pair means, const double variances[2], const double dfs[2]);

/* Whether the growth is beyond what noise gives with the one-sided probability `tail`. */
bool fg_ratio_is_clear(const fg_ratio *ratio, double tail);

#endif
