/* A profile divided by its regions or, if it has none, by its first frames. */
#ifndef FG_PROFILE_REGIONS_H
#define FG_PROFILE_REGIONS_H

#include "lib/profile/sample_counts.h"

/* A region's frame is its name between these. Folded text has no modules to tell it by, and the
 * brackets keep readers from taking the name's end for arguments, an offset or a suffix. */
#define FG_REGION_OPENING "[region: "
#define FG_REGION_CLOSING "]"

/* The first frame of a benchmark's stacks is its name between this and the same closing. */
#define FG_BENCHMARK_OPENING "[benchmark: "

typedef struct fg_parts {
	const fg_profile *profile;
	fg_unfiltered whole;
	/* By part. Those of nested regions are joined by `;`. Stacks in no region have "". */
	fg_strings names;
	struct fg_part *parts;
	struct fg_part_node *nodes;
	struct fg_part_member *members;
	uint32_t *climbed;
	size_t part_capacity, member_count, member_capacity;
	uint32_t round;
} fg_parts;

/* `profile` must outlive the parts. Free them even after a failure. */
fg_status fg_parts_find(fg_parts *parts, const fg_profile *profile, fg_error *error);

/* A part has the regions nested in it, and loses the frames of its own and those around it. The
 * caller frees `*made`, which is NULL on failure. */
fg_status fg_parts_extract(fg_parts *parts, uint32_t number, fg_profile **made, fg_error *error);

void fg_parts_free(fg_parts *parts);

#endif
