/* From the findings to one verdict, its sentence and its exit code. */
#ifndef FG_DIFF_ANALYSIS_VERDICT_H
#define FG_DIFF_ANALYSIS_VERDICT_H

#include "diff/analysis/comparison.h"

#define FG_WAITS_MORE                                                                              \
	"the after side waits more, or has fewer threads, which runs on one CPU cannot measure; "  \
	"compare without --together"

/* Takes back the judgements that the runs cannot bear. A cut side weighs too little, so the other
 * would seem slower. Runs that were paced by the clock did different amounts of work. */
void fg_verdict_discount(fg_comparison *comparison);

/* Whether a slowdown of this share is too large to leave hidden under "no regression". */
bool fg_verdict_hides_too_much(const fg_diff_options *options, double hidden);

/* What must be added to a bound on a slowdown, if it leaves out waiting; else "". */
const char *fg_verdict_scope(const fg_comparison *comparison);

/* If peak memory grew and that was to fail the gate, makes it the verdict and returns true. */
bool fg_verdict_on_memory(fg_comparison *comparison);

/* Suggests --together, or more time, if noise has left the answer of some rounds open. */
void fg_verdict_advise_on_noise(fg_comparison *comparison);

/* Sets the verdict and its headline from the ranked findings, and warns of what they cannot tell.
 */
void fg_verdict_reach(fg_comparison *comparison);

/* "regression", "no-regression" or "inconclusive". */
const char *fg_verdict_name(fg_verdict verdict);

/* 1 for a failed gate, 3 for a missing verdict that was required, else 0. */
int fg_verdict_exit_code(const fg_comparison *comparison);

#endif
