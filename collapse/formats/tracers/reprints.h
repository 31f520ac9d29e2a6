/* A bpftrace map that is printed several times. If the script clears it after each print, the
 * prints add up. If not, each print holds all before it, and their sum is wrong. A stack that
 * shrinks or goes away proves the first. Nothing proves the second, so no weight is dropped. */
#ifndef FG_COLLAPSE_FORMATS_TRACERS_REPRINTS_H
#define FG_COLLAPSE_FORMATS_TRACERS_REPRINTS_H

#include "collapse/reader.h"

/* Start from {0}. */
typedef struct fg_reprints {
	struct fg_reprinted {
		fg_weight sum, last; /* Of all prints so far, and of the latest. */
	} * nodes;
	size_t node_count, capacity;
	uint64_t count;	      /* Of prints. */
	uint64_t grew, stood; /* How often a stack came again with more weight, or the same. */
	fg_weight total;      /* Of all prints so far. */
	bool cleared;	      /* The prints are known to add up. */
} fg_reprints;

/* Takes what `profile` has gained since the last call as one print. False if memory ran out. */
bool fg_reprints_end_print(fg_reprints *reprints, const fg_profile *profile);

/* Fails if the map seems never to have been cleared, and gives a note if that is open. */
fg_status fg_reprints_check(const fg_reprints *reprints, const fg_notes *notes, fg_error *error);

#endif
