/* Changes that only move weight between names: a function renamed, inlined, or no longer inlined.
 */
#ifndef FG_DIFF_ANALYSIS_RENAMES_H
#define FG_DIFF_ANALYSIS_RENAMES_H

#include "diff/analysis/comparison.h"

/* Adds a hint for each, and judges the functions involved FG_MOVED. */
fg_status fg_renames_find(fg_comparison *comparison, fg_error *error);

#endif
