#include "lib/native/kernel_symbols.h"

#include <stdlib.h>

#include "lib/base/array.h"

/* The list gives no sizes. Code further than this from any symbol is not that symbol's. */
#define LARGEST_FUNCTION (UINT64_C(256) * 1024)

struct fg_kernel_symbol {
	uint64_t start;
	size_t name; /* In `names`: the name, a NUL, the module or nothing, and a NUL. */
};

/* A line is "ADDRESS TYPE NAME", and then perhaps a tab and "[MODULE]". */
static bool add_line(fg_kernel_symbols *symbols, const char *line)
{
	char *rest;
	uint64_t start = strtoull(line, &rest, 16);

	if (start == 0 || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
		return true;
	fg_str name = {rest + 3, strcspn(rest + 3, "\t\n")};
	const char *module = name.data + name.len + (name.data[name.len] == '\t');

	if (!FG_RESERVE(symbols->items, symbols->capacity, symbols->count + 1))
		return false;
	symbols->items[symbols->count++] = (struct fg_kernel_symbol){start, symbols->names.len};
	fg_buffer_add(&symbols->names, name);
	fg_buffer_add_char(&symbols->names, '\0');
	fg_buffer_add(&symbols->names, (fg_str){module, strcspn(module, "\n")});
	fg_buffer_add_char(&symbols->names, '\0');
	return !symbols->names.failed;
}

/* Of aliases the kernel lists the best first, and a search finds the last. */
static int by_address(const void *left, const void *right)
{
	const struct fg_kernel_symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->name < b->name) - (a->name > b->name);
}

void fg_kernel_symbols_load(fg_kernel_symbols *symbols, FILE *text)
{
	char *line = NULL;
	size_t size = 0;
	bool loaded = true;

	while (loaded && getline(&line, &size, text) > 0)
		loaded = add_line(symbols, line);
	free(line);
	if (!loaded)
		fg_kernel_symbols_free(symbols);
	else if (symbols->count > 1)
		qsort(symbols->items, symbols->count, sizeof *symbols->items, by_address);
}

void fg_kernel_symbols_prefer_last(fg_kernel_symbols *symbols)
{
	struct fg_kernel_symbol *items = symbols->items;

	for (size_t i = 1; i < symbols->count; i++) {
		const struct fg_kernel_symbol before = items[i - 1];

		if (before.start == items[i].start && before.name > items[i].name) {
			items[i - 1] = items[i];
			items[i] = before;
		}
	}
}

const char *fg_kernel_symbols_find(const fg_kernel_symbols *symbols, uint64_t address,
				   const char **module)
{
	size_t low = 0, high = symbols->count;

	*module = "[kernel.kallsyms]";
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address - symbols->items[low - 1].start > LARGEST_FUNCTION)
		return NULL;
	const char *name = symbols->names.data + symbols->items[low - 1].name;
	const char *owner = name + strlen(name) + 1;

	if (*owner)
		*module = owner;
	return name;
}

uint64_t fg_kernel_symbols_address(const fg_kernel_symbols *symbols, const char *name)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (strcmp(symbols->names.data + symbols->items[i].name, name) == 0)
			return symbols->items[i].start;
	return 0;
}

void fg_kernel_symbols_free(fg_kernel_symbols *symbols)
{
	free(symbols->items);
	fg_buffer_free(&symbols->names);
	*symbols = (fg_kernel_symbols){0};
}
