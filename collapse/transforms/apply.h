/* Running the transforms that the flags ask for. */
#ifndef FG_COLLAPSE_TRANSFORMS_APPLY_H
#define FG_COLLAPSE_TRANSFORMS_APPLY_H

#include "collapse/transforms/options.h"
#include "lib/profile/profile.h"

/* Replaces `*profile`, which the caller frees even after a failure. */
fg_status fg_transforms_apply(fg_profile **profile, const fg_transform_options *options,
			      const fg_notes *notes, fg_error *error);

#endif
