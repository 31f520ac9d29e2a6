/* Matches the functions of a comparison's sides by name and by file within the program's tree,
 * whatever the checkout's folder and the line. */
#ifndef FG_MATCHING_SOURCES_H
#define FG_MATCHING_SOURCES_H

#include "lib/profile/profile.h"

/* Gives each function the name that it has after, on both sides. `*pair` has stable names. It may
 * be replaced, and the caller frees it even after a failure. */
fg_status fg_profile_match_sources(fg_profile **pair, const fg_notes *notes, fg_error *error);

#endif
