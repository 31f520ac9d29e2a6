/* A bpftrace map that is printed several times. If the script clears it after each print, the
 * prints add up. If not, each print holds all before it, and only the last may count. The output
 * does not say which, but in a map that is never cleared no stack shrinks or goes away. */
#ifndef FG_COLLAPSE_FORMATS_TRACERS_REPRINTS_H
#define FG_COLLAPSE_FORMATS_TRACERS_REPRINTS_H

#include "collapse/reader.h"

/* Start from {0}. */
typedef struct fg_reprints {
	struct fg_reprinted {
		fg_weight sum, last; /* Of all prints so far, and of the latest. */
	} * nodes;
	size_t node_count, capacity;
	uint64_t count;	 /* Of prints. */
	uint64_t stayed; /* How often a stack came again with at least its former weight. */
	fg_weight total; /* Of all prints so far. */
	bool cleared;	 /* The prints are known to add up. */
} fg_reprints;

/* Takes what `profile` has gained since the last call as one print. False if memory ran out. */
bool fg_reprints_end_print(fg_reprints *reprints, const fg_profile *profile);

/* Leaves only the last print in `profile` if the map was never cleared. */
void fg_reprints_settle(const fg_reprints *reprints, fg_profile *profile, const fg_notes *notes);

#endif
