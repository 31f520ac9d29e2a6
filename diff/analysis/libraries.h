/* Blaming the user's code for what it asks of libraries. A sample cannot tell a function that got
 * slower from one that is called more, but a library that was not rebuilt did not get slower. */
#ifndef FG_DIFF_ANALYSIS_LIBRARIES_H
#define FG_DIFF_ANALYSIS_LIBRARIES_H

#include "diff/analysis/comparison.h"

/* Moves a library function's judgement to the nearest callers outside libraries that hold its
 * change, and judges it FG_WITH_CALLER. Call it after fg_blame_assign. */
fg_status fg_libraries_blame_callers(fg_comparison *comparison, fg_error *error);

#endif
