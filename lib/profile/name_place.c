#include "lib/profile/name_place.h"

#include "lib/profile/name_parts.h"

/* Takes off the last `mark` and what follows, if that is one or more `characters`. */
static bool take_suffix(fg_str *name, fg_str mark, bool (*characters)(char))
{
	fg_str rest = *name;

	while (rest.len > 0 && characters(rest.data[rest.len - 1]))
		rest.len--;
	if (rest.len == name->len || rest.len <= mark.len || !fg_str_ends_with(rest, mark))
		return false;
	name->len = rest.len - mark.len;
	return true;
}

static bool is_in_file_name(char c)
{
	return fg_name_is_word_character(c) || fg_is_one_of(c, ".-+?");
}

fg_str fg_name_without_place(fg_str name)
{
	fg_str bare = name;

	if (take_suffix(&bare, FG_STR(":"), fg_is_digit)) {
		fg_str function = bare;

		/* What follows "::" is part of the function's name. */
		if (take_suffix(&function, FG_STR(":"), is_in_file_name) &&
		    !fg_str_ends_with(function, FG_STR(":")))
			bare = function;
	} else if (fg_name_take_location(&name).len > 0) {
		bare = name;
	}
	take_suffix(&bare, FG_STR("+0x"), fg_is_hex_digit);
	return bare;
}
