/* Functions that have one name and different source files, such as two static functions `init`. */
#ifndef FG_NAMES_NAMESAKES_H
#define FG_NAMES_NAMESAKES_H

#include "lib/profile/profile.h"

/* Gives each frame that only its file keeps apart as much of that file's path as it needs to have a
 * name of its own: "init:a/util.c:2" and "init:b/util.c:2". Afterwards frames that are spelled
 * alike are one, unless `more_to_come`: then another call can tell them from those of a profile
 * that was added meanwhile. `*profile` is replaced if it has such frames, and is NULL after a
 * failure. */
fg_status fg_profile_name_namesakes(fg_profile **profile, bool more_to_come, fg_error *error);

/* How many final bytes two paths share. */
size_t fg_path_shared_end(fg_str a, fg_str b);

/* Where the component of `path` starts that holds the byte `at`. */
size_t fg_path_component_start(fg_str path, size_t at);

#endif
