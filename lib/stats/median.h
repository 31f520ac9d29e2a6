#ifndef FG_STATS_MEDIAN_H
#define FG_STATS_MEDIAN_H

#include <stddef.h>

/* Sorts `values`, of which there must be some. */
double fg_median(double *values, size_t count);

#endif
