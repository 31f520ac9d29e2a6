/* Names that end in a place within their function, which a user who types the function's name does
 * not expect. */
#ifndef FG_PROFILE_NAME_PLACE_H
#define FG_PROFILE_NAME_PLACE_H

#include "lib/base/str.h"

/* "parse" for "parse:lexer.c:40", "parse:40", "parse+0x1f" and "parse (lexer.py:40)". It goes by
 * the spelling alone, so it is for hints and not for merging frames. */
fg_str fg_name_without_place(fg_str name);

/* Ends a message about a name that was not found. Takes the length and bytes of one that has it. */
#define FG_NAME_PLACE_HINT "; names here include a source line or offset, as in '%.*s'"

#endif
