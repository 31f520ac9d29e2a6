#include "lib/native/ranges.h"

#include <stdlib.h>

#include "lib/base/array.h"

bool fg_ranges_add(fg_ranges *ranges, uint64_t start, uint64_t end, uint32_t item)
{
	if (end <= start)
		return true;
	if (!FG_RESERVE(ranges->items, ranges->capacity, ranges->count + 1))
		return false;
	ranges->items[ranges->count++] = (fg_range){start, end, item, 0};
	return true;
}

static int outer_first(const void *left, const void *right)
{
	const fg_range *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	return (a->item > b->item) - (a->item < b->item);
}

/* Positions count from 1, and 0 is none. */
static size_t first_open_at(const fg_ranges *ranges, size_t position, uint64_t address)
{
	while (position > 0 && ranges->items[position - 1].end <= address)
		position = ranges->items[position - 1].enclosing;
	return position;
}

void fg_ranges_seal(fg_ranges *ranges)
{
	if (ranges->count > 1)
		qsort(ranges->items, ranges->count, sizeof *ranges->items, outer_first);
	for (size_t i = 0; i < ranges->count; i++)
		ranges->items[i].enclosing = first_open_at(ranges, i, ranges->items[i].start);
}

const fg_range *fg_ranges_find(const fg_ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	low = first_open_at(ranges, low, address);
	return low ? &ranges->items[low - 1] : NULL;
}

const fg_range *fg_ranges_outer(const fg_ranges *ranges, const fg_range *inner, uint64_t address)
{
	size_t position = first_open_at(ranges, inner->enclosing, address);

	return position ? &ranges->items[position - 1] : NULL;
}

void fg_ranges_free(fg_ranges *ranges)
{
	free(ranges->items);
	*ranges = (fg_ranges){0};
}
