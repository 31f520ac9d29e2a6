#include "collapse/formats/json/graft.h"

#include <stdlib.h>

struct fg_grafted {
	uint32_t base;
	uint32_t node; /* FG_ROOT until the stack is first grafted; FG_NONE if a cut spoilt it. */
};

static const char *find_fault(const fg_graft *graft, uint32_t stack)
{
	if (stack >= graft->stack_count)
		return "a sample refers to a stack that the file does not define";

	const fg_node entry = graft->stacks[stack];

	if (entry.parent >= stack)
		return "a stack's caller does not come before it in the stack table";
	if (entry.frame >= graft->frame_count || graft->frames[entry.frame] == FG_NONE)
		return "a stack refers to a frame that the file does not define";
	return NULL;
}

fg_status fg_graft_stack(fg_graft *graft, fg_builder *builder, uint32_t stack, uint32_t base,
			 uint32_t *node, fg_error *error)
{
	uint32_t at = base;
	size_t depth = 0;

	*node = FG_NONE;
	if (!graft->done) {
		graft->done = calloc(graft->stack_count + 1, sizeof *graft->done);
		graft->path = calloc(graft->stack_count + 1, sizeof *graft->path);
	}
	if (!graft->done || !graft->path || base == FG_NONE)
		return fg_fail_memory(error);
	for (; stack != FG_ROOT; stack = graft->stacks[stack].parent) {
		const char *fault = find_fault(graft, stack);

		if (fault && !builder->reading->cut)
			return fg_fail(error, FG_BAD_INPUT, "%s", fault);
		if (fault) {
			at = FG_NONE;
			break;
		}
		if (graft->done[stack].node != FG_ROOT && graft->done[stack].base == base) {
			at = graft->done[stack].node;
			break;
		}
		graft->path[depth++] = stack;
	}
	graft->steps += depth;

	const bool spoilt = at == FG_NONE;

	while (depth > 0) {
		stack = graft->path[--depth];
		at = fg_profile_child(builder->profile, at,
				      graft->frames[graft->stacks[stack].frame]);
		if (at == FG_NONE && !spoilt)
			return fg_fail_memory(error);
		graft->done[stack] = (struct fg_grafted){base, at};
	}
	*node = at;
	return FG_OK;
}

void fg_graft_free(fg_graft *graft)
{
	free(graft->done);
	free(graft->path);
}
