/* A call tree listed in reading order: each row is followed by its descendants. Row 0 is the
 * root. Unlike a profile it has an order, and siblings may repeat a frame. */
#ifndef FG_PROFILE_OUTLINE_H
#define FG_PROFILE_OUTLINE_H

#include "lib/profile/profile.h"

typedef struct fg_outline_row {
	uint32_t frame; /* In the profile; FG_NONE for the root. */
	uint32_t depth; /* 0 for the root. */
	uint32_t node;	/* In the profile. */
	bool ends_stack;
} fg_outline_row;

typedef struct fg_outline {
	const fg_profile *profile;
	fg_outline_row *rows;
	fg_weight *self[FG_MOST_COLUMNS]; /* By row. */
	size_t count, capacity;
} fg_outline;

/* Lists `profile` with siblings by name, so that equal profiles give equal outlines. With
 * `priority`, which is by node, higher ones come first and names break ties. The outline must be
 * freed even after a failure. */
fg_status fg_outline_make(fg_outline *outline, const fg_profile *profile, const double *priority,
			  fg_error *error);

/* Appends a row with no weight, to an outline that starts as {.profile = ...}. */
bool fg_outline_add(fg_outline *outline, fg_outline_row row);

void fg_outline_free(fg_outline *outline);

#endif
