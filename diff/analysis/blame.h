/* Finding the culprit among functions that changed together. */
#ifndef FG_DIFF_ANALYSIS_BLAME_H
#define FG_DIFF_ANALYSIS_BLAME_H

#include "diff/analysis/comparison.h"

/* Clears the judgement of a total that only repeats a callee's change, or that only gained callees
 * from another caller. */
fg_status fg_blame_assign(fg_comparison *comparison, fg_error *error);

/* Fills in each finding's path. Call it after fg_findings_describe. */
fg_status fg_blame_find_paths(fg_comparison *comparison, fg_error *error);

#endif
