#include "lib/native/jit/code_table.h"

#include <search.h>
#include <stdlib.h>

/* A part of some code that nothing later has covered. Pieces never overlap. */
typedef struct piece {
	uint64_t first, last;
	fg_jit_code code;
} piece;

static int by_overlap(const void *left, const void *right)
{
	const piece *a = left, *b = right;

	return (a->first > b->last) - (a->last < b->first);
}

static piece *find_overlap(const fg_jit_table *table, uint64_t first, uint64_t last)
{
	piece **found = tfind(&(piece){.first = first, .last = last}, &table->root, by_overlap);

	return found ? *found : NULL;
}

static bool insert(fg_jit_table *table, piece value)
{
	piece *copy = malloc(sizeof *copy);

	if (!copy)
		return false;
	*copy = value;
	if (tsearch(copy, &table->root, by_overlap))
		return true; /* NOLINT(clang-analyzer-unix.Malloc): the tree has it. */
	free(copy);
	return false;
}

static void erase(fg_jit_table *table, piece *old)
{
	tdelete(old, &table->root, by_overlap);
	free(old);
}

bool fg_jit_table_put(fg_jit_table *table, fg_jit_code code)
{
	const uint64_t first = code.start, last = code.start + code.size - 1;

	for (piece *old; (old = find_overlap(table, first, last));) {
		const piece was = *old;

		code.replaces |= was.code.name != code.name || was.code.replaces;
		erase(table, old);
		if ((was.first < first &&
		     !insert(table, (piece){was.first, first - 1, was.code})) ||
		    (was.last > last && !insert(table, (piece){last + 1, was.last, was.code})))
			return false;
	}
	return insert(table, (piece){first, last, code});
}

void fg_jit_table_drop(fg_jit_table *table, uint64_t address)
{
	piece *old = find_overlap(table, address, address);

	if (old)
		erase(table, old);
}

const fg_jit_code *fg_jit_table_find(const fg_jit_table *table, uint64_t address)
{
	const piece *found = find_overlap(table, address, address);

	return found ? &found->code : NULL;
}

void fg_jit_table_free(fg_jit_table *table)
{
	tdestroy(table->root, free);
	table->root = NULL;
}
