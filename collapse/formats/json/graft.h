/* Moves stacks that a file gives by number into the profile, once their frames have names. */
#ifndef FG_COLLAPSE_FORMATS_JSON_GRAFT_H
#define FG_COLLAPSE_FORMATS_JSON_GRAFT_H

#include "collapse/builder.h"

/* Set the first four fields, and leave the rest 0. */
typedef struct fg_graft {
	const fg_node *stacks; /* FG_ROOT is the empty stack. `frame` is an index into `frames`. */
	size_t stack_count;
	const uint32_t *frames; /* From fg_builder_frame, or FG_NONE if the file lacks it. */
	size_t frame_count;

	uint64_t steps; /* How many entries of `stacks` it has put under a base. */
	struct fg_grafted *done;
	uint32_t *path;
} fg_graft;

/* Sets `*node` to the node for `stack` under `base`. If the stack refers to something that is not
 * there, that is bad input, unless the input is cut: then `*node` is FG_NONE. */
fg_status fg_graft_stack(fg_graft *graft, fg_builder *builder, uint32_t stack, uint32_t base,
			 uint32_t *node, fg_error *error);

void fg_graft_free(fg_graft *graft);

#endif
