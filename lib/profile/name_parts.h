/* The pieces of names that both shortening them and finding their package look at. */
#ifndef FG_PROFILE_NAME_PARTS_H
#define FG_PROFILE_NAME_PARTS_H

#include "lib/base/str.h"

static inline bool fg_name_is_word_character(char c)
{
	return fg_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
	       (unsigned char)c >= 0x80;
}

static inline fg_str fg_str_from(fg_str text, size_t at)
{
	return fg_str_slice(text, at, text.len);
}

static inline bool fg_str_has_at(fg_str text, size_t at, const char *part)
{
	return fg_str_starts_with(fg_str_from(text, at), fg_str_of(part));
}

/* Scripting runtimes add the source: "parse (json/decoder.py:12)", "JS:*parse /app/main.js:3:9",
 * "Shop#buy - /app/shop.rb". Takes it off `*name` and returns it. */
fg_str fg_name_take_location(fg_str *name);

/* Closures, compilers' copies and file extensions mean nothing without the part before them. */
bool fg_name_part_is_dependent(fg_str component);

#endif
