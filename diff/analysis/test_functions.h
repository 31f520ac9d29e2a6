/* The statistical tests. docs/method.md explains them. */
#ifndef FG_DIFF_ANALYSIS_TEST_FUNCTIONS_H
#define FG_DIFF_ANALYSIS_TEST_FUNCTIONS_H

#include "diff/analysis/comparison.h"

/* Judges each function's self and total weight. Call it after fg_test_program. */
fg_status fg_test_functions(fg_comparison *comparison, fg_error *error);

/* Once the whole is known to have changed: blames the function that holds most of that, whatever
 * its own test said. In a benchmark, also takes back the judgements that its cost does not bear
 * out. */
void fg_findings_follow_program(fg_comparison *comparison);

/* Whether the function probably grew enough to matter, though its test was not passed. */
bool fg_finding_is_suspect(const fg_comparison *comparison, const fg_finding *finding);

/* Whether the runs leave room for a growth of the function that would matter. */
bool fg_finding_could_matter(const fg_comparison *comparison, const fg_finding *finding);

/* Chooses each finding's basis, and fills in its estimate and rank. */
void fg_findings_describe(fg_comparison *comparison);

/* How many runs a side would probably confirm the finding, if it is real. 0 if over 100. */
size_t fg_finding_runs_needed(const fg_comparison *comparison, const fg_finding *finding);

#endif
