/* Names without the parts that change from run to run or from build to build. */
#ifndef FG_NAMES_STABLE_H
#define FG_NAMES_STABLE_H

#include "lib/profile/profile.h"

/* Appends the stable form of the frame's name. Only a root can be a thread's name, in which a
 * number is no part of what the thread does. */
void fg_stable_name_write(fg_buffer *out, const fg_frame_text *frame, bool is_root);

/* Appends `name` with each 0x7f3a10 turned into 0x... */
void fg_name_write_without_addresses(fg_buffer *out, fg_str name);

#endif
