/* The verdict on a suite. Its benchmarks share one allowance for false alarms. */
#ifndef FG_DIFF_BENCHMARKS_JUDGE_H
#define FG_DIFF_BENCHMARKS_JUDGE_H

#include "diff/benchmarks/suite.h"
#include "render/options.h"

/* Judges each benchmark's cost, and finds the culprits in its samples. `whole` is the comparison of
 * the whole runs, as FG_OF_SUITE. It gets the suite and the verdict. */
fg_status fg_suite_judge(fg_suite *suite, fg_comparison *whole, const fg_render_options *render,
			 fg_error *error);

#endif
