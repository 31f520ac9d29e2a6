/* The flags that choose what is shown, for pictures and tables alike. */
#ifndef FG_RENDER_SELECTION_H
#define FG_RENDER_SELECTION_H

#include "lib/profile/amount.h"
#include "render/options.h"

/* Matches a comparison's names, unless --exact says not to, and applies --base. `*shown` is then
 * the result. The caller frees `*made`, which is NULL if no new profile was needed. */
fg_status fg_selection_apply(const fg_profile **shown, const fg_render_options *options,
			     const fg_notes *notes, fg_profile **made, fg_error *error);

/* The same for an export, which keeps the names as they are unless there is a --base. */
fg_status fg_selection_for_export(const fg_profile **profile, const fg_render_options *options,
				  fg_profile **made, fg_error *error);

/* Fails if there is a --base, and the profile has no such function. */
fg_status fg_selection_check_bases(const fg_profile *profile, const fg_render_options *options,
				   fg_error *error);

/* The profile's unit, after --countname and --factor. */
fg_unit fg_selection_unit(const fg_profile *profile, const fg_render_options *options);

/* For weights as they were recorded, which a name for multiplied ones would not fit. */
fg_unit fg_selection_recorded_unit(const fg_profile *profile, const fg_render_options *options);

#endif
