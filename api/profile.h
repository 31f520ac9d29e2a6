#ifndef FG_API_PROFILE_H
#define FG_API_PROFILE_H

#include <fg/profile.h>

#include "collapse/transforms/options.h"
#include "lib/profile/profile.h"

/* For work that takes a profile over. The caller frees the copy even after a failure. */
fg_status fg_profile_duplicate(const fg_profile *profile, fg_profile **copy, fg_error *error);

/* Fails if the transforms need times that the profile was read without. */
fg_status fg_profile_check_times(const fg_profile *profile, const fg_transform_options *transforms,
				 fg_error *error);

#endif
