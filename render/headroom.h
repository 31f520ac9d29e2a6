/* Asking ahead for what a library will need, when it would crash rather than report a refusal. */
#ifndef FG_RENDER_HEADROOM_H
#define FG_RENDER_HEADROOM_H

#include "lib/base/fail.h"

/* Whether pango can get the threads and memory that it needs now. It aborts if a thread cannot
 * start, and fontconfig crashes or picks other fonts if an allocation fails. Nothing stays
 * reserved, so this finds a limit that is too low, and not memory that others take later. */
fg_status fg_headroom_check_for_fonts(fg_error *error);

#endif
