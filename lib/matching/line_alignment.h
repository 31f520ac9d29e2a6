/* Tells which of a file's functions of one name is which, after an edit has moved them. */
#ifndef FG_MATCHING_LINE_ALIGNMENT_H
#define FG_MATCHING_LINE_ALIGNMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FG_POSITION(line, column) ((uint64_t)(line) << 32 | (column))

typedef struct fg_definition {
	uint64_t position;
	double weight;
	double certainty;  /* Above 0. It is 1 if chance could not hide it from the other side. */
	uint64_t moved_to; /* The position after, or 0 if it is not there. */
} fg_definition;

/* Sets `moved_to` in `before`. Both lists are ordered by position, and either may lack functions
 * that were not sampled. False if memory ran out. */
bool fg_definitions_align(fg_definition *before, size_t before_count, const fg_definition *after,
			  size_t after_count);

#endif
