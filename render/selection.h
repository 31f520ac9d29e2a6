/* The flags that choose what is shown, for pictures and tables alike. */
#ifndef FG_RENDER_SELECTION_H
#define FG_RENDER_SELECTION_H

#include "lib/profile/amount.h"
#include "render/options.h"

/* Applies --base. `*made` is NULL if there is none to apply; otherwise the caller frees it. */
fg_status fg_selection_rebase(const fg_profile *profile, const fg_render_options *options,
			      fg_profile **made, fg_error *error);

/* The profile's unit, after --countname and --factor. */
fg_unit fg_selection_unit(const fg_profile *profile, const fg_render_options *options);

#endif
