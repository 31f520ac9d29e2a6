/* The file of --cp, which keeps each name's colour from run to run: lines of NAME->rgb(R,G,B). */
#ifndef FG_RENDER_COLOUR_PALETTE_MAP_H
#define FG_RENDER_COLOUR_PALETTE_MAP_H

#include "lib/profile/profile.h"
#include "render/colour/colour.h"

/* Replaces the colours, which are by frame, of names that the file lists, and adds the other names
 * to it. The file need not exist. `*changed` tells whether any colour was replaced. `listed`,
 * unless it is NULL, marks the only frames to treat. */
fg_status fg_palette_map_apply(const char *path, const fg_profile *profile, const bool *listed,
			       fg_colour *colours, bool *changed, fg_error *error);

#endif
