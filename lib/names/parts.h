/* The pieces of names that both shortening them and finding their package look at. */
#ifndef FG_NAMES_PARTS_H
#define FG_NAMES_PARTS_H

#include "lib/base/str.h"

static inline bool fg_name_is_word_character(char c)
{
	return fg_is_digit(c) || fg_is_letter(c) || c == '_' || c == '$' ||
	       (unsigned char)c >= 0x80;
}

/* Closures, compilers' copies and file extensions mean nothing without the part before them. */
bool fg_name_part_is_dependent(fg_str component);

#endif
