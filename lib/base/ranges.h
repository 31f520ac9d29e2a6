/* Finds the innermost of many address ranges, which may nest. Start from {0}, add, seal, find. */
#ifndef FG_BASE_RANGES_H
#define FG_BASE_RANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fg_range {
	uint64_t start, end;
	uint32_t item;	    /* The owner's. Of equal ranges, the highest item is the innermost. */
	uint32_t enclosing; /* The position, plus one, of the last range still open at `start`. */
} fg_range;

typedef struct fg_ranges {
	fg_range *items;
	size_t count, capacity;
} fg_ranges;

/* Ignores an empty range. False if memory ran out. */
bool fg_ranges_add(fg_ranges *ranges, uint64_t start, uint64_t end, uint32_t item);
void fg_ranges_seal(fg_ranges *ranges);
const fg_range *fg_ranges_find(const fg_ranges *ranges, uint64_t address);

/* The next range outward from `inner` that also holds `address`, or NULL. */
const fg_range *fg_ranges_outer(const fg_ranges *ranges, const fg_range *inner, uint64_t address);
void fg_ranges_free(fg_ranges *ranges);

#endif
