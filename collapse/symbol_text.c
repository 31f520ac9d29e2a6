#include "collapse/symbol_text.h"

#include <stdint.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"

/* The place of the bracket that the one before `end` closes, or SIZE_MAX. */
static size_t find_opening(fg_str text, size_t end)
{
	const char *last = memrchr(text.data, '(', end);
	size_t depth = 0;

	/* Most brackets hold no others. */
	if (last && memchr(last, ')', (size_t)(text.data + end - last)) == text.data + end - 1)
		return (size_t)(last - text.data);
	for (size_t at = end; at-- > 0;) {
		depth += text.data[at] == ')';
		if (text.data[at] == '(' && --depth == 0)
			return at;
	}
	return SIZE_MAX;
}

bool fg_symbol_cut_module(fg_str *frame, fg_str *module)
{
	if (!fg_str_ends_with(*frame, FG_STR(")")))
		return false;
	size_t opening = find_opening(*frame, frame->len);

	/* The brackets in a path need not balance. */
	if (opening == SIZE_MAX || opening == 0 || !fg_is_blank(frame->data[opening - 1])) {
		fg_str symbol = *frame, path;

		if (!fg_scan_cut_last(&symbol, " (/", &path))
			return false;
		opening = symbol.len + 1;
	}
	*module = fg_str_slice(*frame, opening + 1, frame->len - 1);
	frame->len = opening - 1;
	return true;
}

static fg_str without_qualifiers(fg_str symbol)
{
	static const char *const qualifiers[] = {" const",    " volatile", " restrict",
						 " noexcept", " &&",	   " &"};

	for (size_t before = SIZE_MAX; symbol.len < before;) {
		before = symbol.len;
		for (size_t i = 0; i < FG_COUNT_OF(qualifiers); i++)
			fg_scan_cut(&symbol, qualifiers[i]);
		if (fg_str_ends_with(symbol, FG_STR("]")))
			fg_scan_cut_last(&symbol, " [clone ", &(fg_str){0});
	}
	return symbol;
}

fg_str fg_symbol_without_arguments(fg_str symbol)
{
	if (!fg_symbol_has_char(symbol, ')'))
		return symbol;
	fg_str bare = without_qualifiers(symbol);

	if (!fg_str_ends_with(bare, FG_STR(")")))
		return symbol;
	size_t opening = find_opening(bare, bare.len);

	/* What follows one of these is a name, as in a::(anonymous namespace) or main.(*T). */
	if (opening == SIZE_MAX || opening == 0 || fg_is_one_of(bare.data[opening - 1], " :."))
		return symbol;
	fg_str name = fg_str_slice(bare, 0, opening);
	bool call_operator =
		opening + 2 == bare.len && (fg_str_equal(name, FG_STR("operator")) ||
					    fg_str_ends_with(name, FG_STR(":operator")) ||
					    fg_str_ends_with(name, FG_STR(" operator")));

	return call_operator ? bare : name;
}

void fg_symbol_write_foldable(fg_buffer *out, fg_str text, bool join_words)
{
	size_t start = out->len;

	fg_buffer_add(out, text);
	if (!join_words && !fg_symbol_has_char(text, ';'))
		return;
	for (size_t i = start; i < out->len; i++) {
		if (out->data[i] == ';')
			out->data[i] = ':';
		else if (join_words && fg_is_blank(out->data[i]))
			out->data[i] = '_';
	}
}
