#include "collapse/transforms/apply.h"

#include "collapse/transforms/skip_after.h"
#include "lib/profile/matching.h"

static fg_status stabilize(fg_profile **profile, const fg_notes *notes, fg_error *error)
{
	fg_profile *stable;
	const fg_status status = fg_profile_stabilize(*profile, notes, &stable, error);

	if (stable) {
		fg_profile_free(*profile);
		*profile = stable;
	}
	return status;
}

fg_status fg_transforms_apply(fg_profile **profile, const fg_transform_options *options,
			      const fg_notes *notes, fg_error *error)
{
	fg_status status = FG_OK;

	if (options->skip_after.count > 0)
		status = fg_skip_callers(profile, &options->skip_after, notes, error);
	if (status == FG_OK && options->stable_names)
		status = stabilize(profile, notes, error);
	return status;
}
