/* What can be told from the spelling of a function's name, in the common languages.
 *
 * Most formats give a frame only as text. This folder is the one place that looks inside that
 * text: to demangle it, to shorten it for a label, to find its package, to take out its file and
 * line (spelling.h), or to drop what changes between runs (stable.h). */
#ifndef FG_NAMES_NAMES_H
#define FG_NAMES_NAMES_H

#include "lib/profile/profile.h"

/* Appends ever shorter ways to write the name, each followed by a newline. Template arguments go
 * first, then namespaces and folders; the last form is the function's own name. There may be none.
 */
void fg_frame_shorten(fg_buffer *forms, const fg_frame_text *frame);

/* Appends the longest form that has at most `most` bytes, or else the shortest one, cut. */
void fg_name_write_within(fg_buffer *out, fg_str name, size_t most);

/* The part of `name` that gives its crate, namespace, package or source file. May be empty. */
fg_str fg_name_package(fg_str name);

bool fg_module_is_library(fg_str module);

/* The file name of the frame's module, or else the best that its name tells. May be empty. */
fg_str fg_frame_module_name(const fg_frame_text *frame);

#endif
