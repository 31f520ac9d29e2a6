/* The statistical tests. docs/method.md explains them. */
#ifndef FG_DIFF_ANALYSIS_TEST_FUNCTIONS_H
#define FG_DIFF_ANALYSIS_TEST_FUNCTIONS_H

#include "diff/analysis/comparison.h"

void fg_test_program(fg_comparison *comparison);

/* Judges each function's self and total weight. Call it after fg_test_program. */
fg_status fg_test_functions(fg_comparison *comparison, fg_error *error);

/* Chooses each finding's basis, and fills in its estimate and rank. */
void fg_findings_describe(fg_comparison *comparison);

/* How many runs a side would probably confirm the finding, if it is real. 0 if over 100. */
size_t fg_finding_runs_needed(const fg_comparison *comparison, const fg_finding *finding);

#endif
