/* Putting two profiles side by side. */
#ifndef FG_DIFF_ALIGN_H
#define FG_DIFF_ALIGN_H

#include "lib/profile/profile.h"

typedef struct fg_align_options {
	bool normalize;	      /* Scale "before" to the total of "after". */
	bool strip_addresses; /* 0x7f3a10 becomes 0x... */
} fg_align_options;

/* Makes a profile of two columns from two of one. Frames match as their folded text does. The
 * caller frees `*pair`, which is NULL on failure. */
fg_status fg_align(const fg_profile *before, const fg_profile *after,
		   const fg_align_options *options, fg_profile **pair, fg_error *error);

#endif
