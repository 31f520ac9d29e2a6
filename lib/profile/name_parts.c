#include "lib/profile/name_parts.h"

#include "lib/base/array.h"

/* Where the source starts in "parse:parse.c:88", the form of --srcline, or 0. */
static size_t find_source_line(fg_str name, size_t line_colon)
{
	size_t at = line_colon;

	while (at > 0 && name.data[at - 1] != ':')
		at--;
	return at > 1 && name.data[at - 2] != ':' && memchr(name.data + at, '.', line_colon - at)
		       ? at
		       : 0;
}

static bool is_url_at(fg_str name, size_t at)
{
	while (at < name.len && fg_name_is_word_character(name.data[at]))
		at++;
	return fg_str_has_at(name, at, "://");
}

fg_str fg_name_take_location(fg_str *name)
{
	size_t end = name->len - fg_str_ends_with(*name, FG_STR(")")), digits = end, start = 0;

	while (digits > 0 && fg_is_digit(name->data[digits - 1]))
		digits--;
	const bool has_line = digits < end && digits > 0 && name->data[digits - 1] == ':';

	if (fg_str_has_at(*name, 0, "(anonymous ") && has_line)
		return FG_STR("");
	for (size_t at = 1; at + 2 < end; at++) {
		if (name->data[at - 1] != ' ')
			continue;
		const bool certain = fg_str_has_at(*name, at, "/") ||
				     fg_str_has_at(*name, at, "- ") ||
				     is_url_at(*name, at + fg_str_has_at(*name, at, "(")) ||
				     (fg_str_has_at(*name, at, "(") &&
				      (has_line || fg_str_ends_with(*name, FG_STR(".py)"))));

		if (certain || has_line)
			start = at;
		if (certain)
			break;
	}
	if (start == 0 && has_line)
		start = find_source_line(*name, digits - 1);
	if (start == 0)
		return FG_STR("");
	const bool bracketed = fg_str_has_at(*name, start, "(");
	const fg_str location =
		fg_str_slice(*name, start + (fg_str_has_at(*name, start, "- ") ? 2 : bracketed),
			     bracketed ? end : name->len);

	name->len = start - 1;
	return location;
}

bool fg_name_part_is_dependent(fg_str component)
{
	static const char *const starts[] = {
		"{",	 "_{",	  "<",		"so.",	     "so`",   "dylib`",	    "dll`",
		"exe`",	 "$_",	  "operator()", "isra.",     "part.", "constprop.", "lto_priv.",
		"llvm.", "cold.", "gowrap",	"deferwrap", "py:",   "js:",	    "rb:"};
	static const char *const wholes[] = {"cold", "abi0", "localalias", "so",  "js",	  "py",
					     "rb",   "out",  "exe",	   "dll", "dylib"};

	for (size_t i = 0; i < FG_COUNT_OF(starts); i++)
		if (fg_str_has_at(component, 0, starts[i]))
			return true;
	for (size_t i = 0; i < FG_COUNT_OF(wholes); i++)
		if (fg_str_equal(component, fg_str_of(wholes[i])))
			return true;
	size_t digit_at = fg_str_has_at(component, 0, "func") ? 4 : 0;

	return component.len == 0 ||
	       (digit_at < component.len && fg_is_digit(component.data[digit_at]));
}
