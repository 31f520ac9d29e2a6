/* A profile as a list of stacks of numbered frames, in an order that depends only on names. */
#ifndef FG_EXPORT_STACKS_H
#define FG_EXPORT_STACKS_H

#include "lib/profile/outline.h"

typedef struct fg_stacks {
	fg_outline outline;
	uint32_t *frames; /* The profile's frames that are in use, by their new number. */
	size_t frame_count;
	uint32_t *numbers; /* By the profile's frame: its new number plus one. */

	uint32_t *path; /* The current stack's new numbers, root first. */
	size_t depth, row;
} fg_stacks;

/* Free `stacks` even after a failure. */
fg_status fg_stacks_start(fg_stacks *stacks, const fg_profile *profile, fg_error *error);
void fg_stacks_free(fg_stacks *stacks);

/* Moves to the next stack. After the last it returns false, and starts again. */
bool fg_stacks_next(fg_stacks *stacks);

static inline fg_weight fg_stacks_weight(const fg_stacks *stacks, size_t column)
{
	return stacks->outline.self[column][stacks->row];
}

/* Replaces `name` with the frame's name as folded text has it, and returns the frame. */
fg_frame_text fg_stacks_frame(const fg_stacks *stacks, size_t number, fg_buffer *name);

#endif
