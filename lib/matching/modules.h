/* Lining up the modules and kinds of a comparison's two sides. */
#ifndef FG_MATCHING_MODULES_H
#define FG_MATCHING_MODULES_H

#include "lib/profile/profile.h"

/* Replaces `*pair` if its frames differ between the sides only in module or kind, as they do after
 * an executable is renamed, a library gets a new version, or a function is inlined. A function then
 * has the module that it has after. Namesakes in modules that both sides have stay apart. The
 * caller frees `*pair` even after a failure. */
fg_status fg_profile_match_modules(fg_profile **pair, fg_error *error);

#endif
