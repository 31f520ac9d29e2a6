#include "lib/base/ranges.h"

#include <stdlib.h>

#include "lib/base/array.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
	FEWEST_FOR_RADIX = 512,
};

bool fg_ranges_add(fg_ranges *ranges, uint64_t start, uint64_t end, uint32_t item)
{
	if (end <= start)
		return true;
	return FG_APPEND(ranges->items, ranges->count, ranges->capacity,
			 (fg_range){start, end, item, 0});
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

static void sort_by_digit(const fg_range *from, fg_range *to, size_t count, unsigned shift)
{
	size_t next[DIGITS + 1] = {0};

	for (size_t i = 0; i < count; i++)
		next[(from[i].start >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, for the hundred thousand symbols of a large program. False if memory ran out. */
static bool sort_by_start(fg_ranges *ranges)
{
	fg_range *spare = calloc(ranges->count, sizeof *spare);
	uint64_t varying = 0;

	if (!spare)
		return false;
	for (size_t i = 0; i < ranges->count; i++)
		varying |= ranges->items[i].start ^ ranges->items[0].start;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		fg_range *unsorted = ranges->items;

		if ((varying >> shift) % DIGITS == 0)
			continue;
		sort_by_digit(unsorted, spare, ranges->count, shift);
		ranges->items = spare;
		spare = unsorted;
	}
	ranges->capacity = ranges->count;
	free(spare);
	return true;
}

static void sort(fg_ranges *ranges)
{
	const bool by_start = ranges->count >= FEWEST_FOR_RADIX && sort_by_start(ranges);
	fg_range *items = ranges->items;

	for (size_t first = 0, end; first < ranges->count; first = end) {
		end = by_start ? first + 1 : ranges->count;
		while (end < ranges->count && items[end].start == items[first].start)
			end++;
		if (end - first > 1)
			qsort(items + first, end - first, sizeof *items, outer_first);
	}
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
	sort(ranges);
	for (size_t i = 0; i < ranges->count; i++)
		ranges->items[i].enclosing = first_open_at(ranges, i, ranges->items[i].start);
}

const fg_range *fg_ranges_find(const fg_ranges *ranges, uint64_t address)
{
	size_t low;

	FG_BISECT(low, ranges->count, ranges->items[low].start <= address);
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
