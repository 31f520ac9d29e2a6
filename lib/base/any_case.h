/* Comparing without regard to the case of ASCII letters. strcasecmp follows the locale of the
 * program that links us, and in a Turkish one I is not the capital of i. */
#ifndef FG_BASE_ANY_CASE_H
#define FG_BASE_ANY_CASE_H

#include "lib/base/str.h"

static inline bool fg_any_case_starts_with(fg_str text, fg_str start)
{
	if (text.len < start.len)
		return false;
	for (size_t i = 0; i < start.len; i++)
		if (text.data[i] != start.data[i] &&
		    !(fg_is_letter(start.data[i]) && (text.data[i] ^ start.data[i]) == 'a' - 'A'))
			return false;
	return true;
}

static inline bool fg_any_case_equal(fg_str a, fg_str b)
{
	return a.len == b.len && fg_any_case_starts_with(a, b);
}

#endif
