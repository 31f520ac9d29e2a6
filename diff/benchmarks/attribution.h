/* Which samples of a run belong to which benchmark. */
#ifndef FG_DIFF_BENCHMARKS_ATTRIBUTION_H
#define FG_DIFF_BENCHMARKS_ATTRIBUTION_H

#include "diff/benchmarks/measured_run.h"
#include "diff/harnesses/results.h"

/* Gives the run a benchmark for each of the finished results. Their samples are those that were
 * taken while the harness measured them or, failing that, those under their functions. */
fg_status fg_attribute_results(fg_measured_run *run, const fg_results *results, fg_error *error);

/* Gives each benchmark that came from the run's facts the stacks of its region. */
fg_status fg_attribute_regions(fg_measured_run *run, fg_error *error);

/* Divides a profile of one column by an amount of work. */
fg_status fg_profile_divide(fg_profile *profile, double work, fg_error *error);

#endif
