#include "lib/stats/median.h"

#include <stdlib.h>

#include "lib/base/array.h"

static int compare_doubles(const void *left, const void *right)
{
	return FG_COMPARE(*(const double *)left, *(const double *)right);
}

double fg_median(double *values, size_t count)
{
	qsort(values, count, sizeof *values, compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
