/* From runs to a verdict, for fg-diff and libfg alike.
 *
 * Runs are added to a table (runs.h), which transforms each and sums them by side. fg_compare then
 * matches the names, tallies each function in each run, tests the changes, sets renames and
 * inlining aside, finds the culprits and reaches the verdict. publish.h writes the result in any
 * format. */
#ifndef FG_DIFF_COMPARE_H
#define FG_DIFF_COMPARE_H

#include "diff/analysis/comparison.h"
#include "diff/runs/runs.h"
#include "render/options.h"

/* Judges the runs so far, which must include both sides. The comparison starts from {0}, is
 * replaced by each call, and points into the runs. Free it even after a failure. */
fg_status fg_compare(fg_comparison *comparison, fg_runs *runs, const fg_render_options *render,
		     fg_look look, fg_error *error);
void fg_comparison_free(fg_comparison *comparison);

#endif
