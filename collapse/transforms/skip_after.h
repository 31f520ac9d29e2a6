/* --skip-after. */
#ifndef FG_COLLAPSE_SKIP_AFTER_H
#define FG_COLLAPSE_SKIP_AFTER_H

#include "lib/cli/values.h"
#include "lib/profile/profile.h"

/* Replaces `*profile` with one whose stacks start at their innermost frame that has one of
 * `names`, if they have any. On failure `*profile` is as it was. */
fg_status fg_skip_callers(fg_profile **profile, const fg_text_list *names, const fg_notes *notes,
			  fg_error *error);

#endif
