/* A node's stack, read from the root. */
#ifndef FG_PROFILE_PATH_H
#define FG_PROFILE_PATH_H

#include "lib/profile/profile.h"

/* Returns the `*depth` frames that lead to `node`, outermost first, or NULL if memory ran out. The
 * caller frees them. */
uint32_t *fg_profile_path(const fg_profile *profile, uint32_t node, size_t *depth);

#endif
