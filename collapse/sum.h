/* Adding up profiles. The result does not depend on their order or grouping. */
#ifndef FG_COLLAPSE_SUM_H
#define FG_COLLAPSE_SUM_H

#include "lib/profile/transform.h"

/* Start from {0}. The caller frees the profile. */
typedef struct fg_sum {
	fg_profile *profile;
	fg_detail detail;
	bool noted_units;
} fg_sum;

/* Takes `more` over, even if it fails. It may have no stacks. */
fg_status fg_sum_add(fg_sum *sum, fg_profile *more, const fg_notes *notes, fg_error *error);

#endif
