#include "diff/analysis/sparse.h"

#include <stdlib.h>
#include <string.h>

bool fg_groups_make(fg_groups *groups, size_t key_count, size_t item_count)
{
	*groups = (fg_groups){calloc(key_count + 1, sizeof *groups->first),
			      calloc(item_count + 1, sizeof *groups->next)};
	return groups->first && groups->next;
}

void fg_groups_free(fg_groups *groups)
{
	free(groups->first);
	free(groups->next);
}

bool fg_sums_make(fg_sums *sums, size_t key_count)
{
	*sums = (fg_sums){calloc(key_count + 1, sizeof *sums->values),
			  calloc(key_count + 1, sizeof *sums->is_used),
			  calloc(key_count + 1, sizeof *sums->keys), 0};
	return sums->values && sums->is_used && sums->keys;
}

void fg_sums_add(fg_sums *sums, uint32_t key, double value)
{
	if (!sums->is_used[key])
		sums->keys[sums->count++] = key;
	sums->is_used[key] = true;
	sums->values[key] += value;
}

void fg_sums_clear(fg_sums *sums)
{
	while (sums->count > 0) {
		const uint32_t key = sums->keys[--sums->count];

		sums->values[key] = 0;
		sums->is_used[key] = false;
	}
}

void fg_sums_free(fg_sums *sums)
{
	free(sums->values);
	free(sums->is_used);
	free(sums->keys);
}

bool fg_marks_make(fg_marks *marks, size_t count)
{
	for (marks->size = 1; marks->size <= count;)
		marks->size *= 2;
	marks->tree = calloc(marks->size, 2 * sizeof *marks->tree);
	return marks->tree != NULL;
}

void fg_marks_add(fg_marks *marks, size_t number)
{
	for (size_t at = marks->size + number; at > 0 && !marks->tree[at]; at /= 2)
		marks->tree[at] = true;
}

size_t fg_marks_next(const fg_marks *marks, size_t from)
{
	size_t at = marks->size + from;

	for (; !marks->tree[at]; at++) {
		while (at % 2 == 1)
			at /= 2;
		if (at == 0)
			return marks->size;
	}
	while (at < marks->size)
		at = 2 * at + !marks->tree[2 * at];
	return at - marks->size;
}

void fg_marks_clear(fg_marks *marks)
{
	memset(marks->tree, 0, 2 * marks->size * sizeof *marks->tree);
}

void fg_marks_free(fg_marks *marks)
{
	free(marks->tree);
}
