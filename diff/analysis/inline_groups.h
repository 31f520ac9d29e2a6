/* Renaming and inlining move weight between a function and its callees, and no further. So a
 * function that both sides have is the host of an inline group. The group holds the host, the
 * callees that only one side has, and those that it calls on only one side. */
#ifndef FG_DIFF_ANALYSIS_INLINE_GROUPS_H
#define FG_DIFF_ANALYSIS_INLINE_GROUPS_H

#include "diff/analysis/tally.h"

typedef enum fg_presence {
	FG_ONLY_BEFORE,
	FG_ONLY_AFTER,
	FG_ON_BOTH_SIDES,
} fg_presence;

typedef struct fg_inline_groups {
	uint8_t *presence; /* By function. */
	uint32_t *hosts;   /* By node: a function, or the number of functions for the root. */
	double *weights;   /* By host, then run: the self weight of all its members. */
} fg_inline_groups;

/* They must be freed even after a failure. */
fg_status fg_inline_groups_make(fg_inline_groups *groups, const fg_tally *tally, fg_error *error);
void fg_inline_groups_free(fg_inline_groups *groups);

#endif
