/* From the findings to one verdict, its sentence and its exit code. */
#ifndef FG_DIFF_ANALYSIS_VERDICT_H
#define FG_DIFF_ANALYSIS_VERDICT_H

#include "diff/analysis/comparison.h"

/* A cut side weighs too little, so the other would seem slower. Takes back such judgements. */
void fg_verdict_discount_cuts(fg_comparison *comparison);

/* Sets the verdict and its headline from the ranked findings, and warns of what they cannot tell.
 */
void fg_verdict_reach(fg_comparison *comparison);

/* "regression", "no-regression" or "inconclusive". */
const char *fg_verdict_name(fg_verdict verdict);

/* 1 for a failed gate, 3 for a missing verdict that was required, else 0. */
int fg_verdict_exit_code(const fg_comparison *comparison);

#endif
