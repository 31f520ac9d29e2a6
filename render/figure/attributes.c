#include "render/figure/attributes.h"

#include <stdlib.h>

#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "lib/io/small_file.h"

typedef struct reader {
	fg_attributes *attributes;
	uint32_t function;
	bool inert;
} reader;

static bool is_attribute_name(fg_str name)
{
	for (size_t i = 0; i < name.len; i++) {
		char c = name.data[i];

		if (!fg_is_letter(c) && !(i > 0 && (fg_is_digit(c) || c == '-' || c == '_')))
			return false;
	}
	return name.len > 0 && !fg_str_equal(name, FG_STR("xmlns"));
}

static bool is_active(fg_str name, fg_str value)
{
	return fg_any_case_starts_with(name, FG_STR("on")) ||
	       fg_any_case_starts_with(name, FG_STR("style")) ||
	       fg_any_case_starts_with(fg_str_trim(value), FG_STR("javascript:"));
}

static fg_status add(reader *r, fg_str name, fg_str value, fg_error *error)
{
	fg_attributes *all = r->attributes;

	if (fg_str_has_at(name, 0, "xlink:"))
		name = fg_str_from(name, strlen("xlink:"));
	if (!is_attribute_name(name))
		return fg_fail(error, FG_BAD_INPUT, "\"%.*s\" cannot name an attribute",
			       (int)name.len, name.data);
	if (r->inert && is_active(name, value))
		return FG_OK;

	fg_attribute item = {r->function, fg_strings_intern(&all->strings, name),
			     fg_strings_intern(&all->strings, value)};
	size_t at = all->count;

	if (item.function == FG_NONE || item.name == FG_NONE || item.value == FG_NONE ||
	    !FG_RESERVE(all->items, all->capacity, all->count + 1))
		return fg_fail_memory(error);
	while (at > 0 && all->items[at - 1].function > item.function)
		at--;
	for (size_t i = at; i > 0 && all->items[i - 1].function == item.function; i--) {
		if (all->items[i - 1].name == item.name) {
			all->items[i - 1] = item;
			return FG_OK;
		}
	}
	memmove(all->items + at + 1, all->items + at, (all->count++ - at) * sizeof item);
	all->items[at] = item;
	return FG_OK;
}

/* g_extra and a_extra hold markup, as in: rel="help" data-x=1. It is parsed, never pasted. */
static fg_status add_extras(reader *r, fg_str extras, fg_error *error)
{
	fg_status status = FG_OK;
	fg_str name, value;

	while (status == FG_OK && fg_str_next_field(&extras, '=', &name)) {
		char end = ' ';

		extras = fg_str_trim(extras);
		if (extras.len > 0 && (extras.data[0] == '"' || extras.data[0] == '\'')) {
			end = extras.data[0];
			extras = fg_str_slice(extras, 1, extras.len);
		}
		if (!fg_str_next_field(&extras, end, &value))
			value = FG_STR("");
		extras = fg_str_trim(extras);
		status = add(r, fg_str_trim(name), value, error);
	}
	return status;
}

static fg_status read_line(void *context, fg_str line, fg_error *error)
{
	reader *r = context;
	fg_status status = FG_OK;
	fg_str pair = line, name;

	if (!fg_str_contains(line, FG_STR("\t")) || !fg_str_next_field(&line, '\t', &pair))
		return fg_fail(error, FG_BAD_INPUT, "expected a function, a tab, then NAME=VALUE");
	r->function = fg_strings_intern(&r->attributes->strings, fg_frame_from_folded(pair).name);
	while (status == FG_OK && fg_str_next_field(&line, '\t', &pair)) {
		if (!fg_str_next_field(&pair, '=', &name))
			continue;
		if (fg_str_equal(name, FG_STR("g_extra")) || fg_str_equal(name, FG_STR("a_extra")))
			status = add_extras(r, pair, error);
		else
			status = add(r, name, pair, error);
	}
	return status;
}

fg_status fg_attributes_read(fg_attributes *attributes, const char *path, bool inert,
			     fg_error *error)
{
	reader r = {attributes, FG_NONE, inert};

	return fg_small_file_each_line(path, read_line, &r, error);
}

size_t fg_attributes_find(const fg_attributes *attributes, fg_str function,
			  const fg_attribute **first)
{
	const uint32_t wanted = fg_strings_find(&attributes->strings, function);
	size_t low, count = 0;

	*first = NULL;
	if (wanted == FG_NONE)
		return 0;
	FG_BISECT(low, attributes->count, attributes->items[low].function < wanted);
	while (low + count < attributes->count && attributes->items[low + count].function == wanted)
		count++;
	if (count > 0)
		*first = &attributes->items[low];
	return count;
}

void fg_attributes_free(fg_attributes *attributes)
{
	fg_strings_free(&attributes->strings);
	free(attributes->items);
}
