/* A profile that was read from a table, written as that table's rows again. */
#ifndef FG_RENDER_TABLE_LEVELS_H
#define FG_RENDER_TABLE_LEVELS_H

#include "lib/profile/profile.h"
#include "render/options.h"

/* Whether the profile names its levels, and its stacks still fit the names. */
bool fg_listing_has_levels(const fg_profile *profile);

/* CSV with a row for each stack, the heaviest first: its frames, its share and its weight. */
fg_status fg_listing_write_levels(fg_buffer *out, const fg_profile *profile,
				  const fg_render_options *options, fg_error *error);

#endif
