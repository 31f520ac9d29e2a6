/* The harnesses that fg-diff knows. */
#ifndef FG_DIFF_HARNESSES_TABLE_H
#define FG_DIFF_HARNESSES_TABLE_H

#include "diff/harnesses/harness.h"

extern const fg_harness *const fg_harnesses[FG_HARNESS_COUNT];

/* For each frame, whether it is a harness's own function. The caller frees `*marks`. */
fg_status fg_harnesses_mark_frames(const fg_profile *profile, bool **marks, fg_error *error);

#endif
