/* Lining up profiles of different runs and builds.
 *
 * The same function can be spelled differently in two runs: its address or its line has moved,
 * or its checkout has another folder. Left so, it would seem to vanish on one side and appear on
 * the other. lib/names/stable.h takes the changing parts out of each name alone. What needs both
 * sides is here: sources.c matches files and lines, and modules.c matches modules and kinds. */
#ifndef FG_MATCHING_MATCHING_H
#define FG_MATCHING_MATCHING_H

#include "lib/profile/profile.h"

/* Makes a profile in which every frame has its stable name. Only a comparison keeps kinds and
 * modules. There an executable that was only renamed also takes its new name on both sides, with a
 * note. The caller frees `*made`, which is NULL on failure, and if nothing would change. */
fg_status fg_profile_stabilize(const fg_profile *from, const fg_notes *notes, fg_profile **made,
			       fg_error *error);

#endif
