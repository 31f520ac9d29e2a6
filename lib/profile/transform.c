#include "lib/profile/transform.h"

#include <stdlib.h>

/* For each frame of `from`, its number in `into`. NULL if memory ran out. */
static uint32_t *map_frames(fg_profile *into, const fg_profile *from, fg_frame_rule *rule,
			    const void *context)
{
	uint32_t *map = calloc(from->frame_count + 1, sizeof *map);
	fg_buffer scratch = {0};

	for (uint32_t frame = 0; map && frame < from->frame_count; frame++) {
		fg_frame_text text = fg_profile_frame_text(from, frame);

		scratch.len = 0;
		if (rule)
			rule(context, &text, &scratch);
		map[frame] = scratch.failed ? FG_NONE : fg_profile_frame(into, &text);
	}
	fg_buffer_free(&scratch);
	return map;
}

static fg_status add_weights(fg_profile *into, uint32_t target, size_t first_column,
			     const fg_profile *from, size_t node, fg_error *error)
{
	fg_status status = FG_OK;

	for (size_t i = 0; i < from->column_count && status == FG_OK; i++)
		status = fg_profile_add(into, target, first_column + i, from->columns[i].self[node],
					error);
	return status;
}

fg_status fg_profile_merge(fg_profile *into, size_t first_column, const fg_profile *from,
			   fg_frame_rule *rule, const void *context, fg_error *error)
{
	uint32_t *frames = map_frames(into, from, rule, context);
	uint32_t *nodes = calloc(from->node_count, sizeof *nodes);
	fg_status status = frames && nodes ? FG_OK : fg_fail_memory(error);

	for (size_t node = FG_ROOT; node < from->node_count && status == FG_OK; node++) {
		if (node != FG_ROOT)
			nodes[node] = fg_profile_child(into, nodes[from->nodes[node].parent],
						       frames[from->nodes[node].frame]);
		if (from->ends_stack[node])
			status = add_weights(into, nodes[node], first_column, from, node, error);
	}
	free(frames);
	free(nodes);
	return status;
}

fg_profile *fg_profile_new_like(const fg_profile *from)
{
	fg_profile *profile = fg_profile_new(from->column_count);

	if (profile)
		memcpy(profile->measures, from->measures, sizeof profile->measures);
	return profile;
}

static fg_status keep_if_made(fg_status status, fg_profile **made)
{
	if (status != FG_OK) {
		fg_profile_free(*made);
		*made = NULL;
	}
	return status;
}

fg_status fg_profile_rewrite(const fg_profile *from, fg_frame_rule *rule, const void *context,
			     fg_profile **made, fg_error *error)
{
	*made = fg_profile_new_like(from);
	if (!*made)
		return fg_fail_memory(error);
	return keep_if_made(fg_profile_merge(*made, 0, from, rule, context, error), made);
}

fg_status fg_profile_reverse(const fg_profile *from, fg_profile **made, fg_error *error)
{
	*made = fg_profile_new_like(from);

	uint32_t *frames = *made ? map_frames(*made, from, NULL, NULL) : NULL;
	fg_status status = frames ? FG_OK : fg_fail_memory(error);

	for (uint32_t leaf = FG_ROOT; leaf < from->node_count && status == FG_OK; leaf++) {
		uint32_t target = FG_ROOT;

		if (!from->ends_stack[leaf])
			continue;
		for (uint32_t node = leaf; node != FG_ROOT; node = from->nodes[node].parent)
			target = fg_profile_child(*made, target, frames[from->nodes[node].frame]);
		status = add_weights(*made, target, 0, from, leaf, error);
	}
	free(frames);
	return keep_if_made(status, made);
}

fg_status fg_profile_scale(fg_profile *profile, size_t column, long double factor, fg_error *error)
{
	fg_column *weights = &profile->columns[column];

	weights->total = (fg_weight){0};
	for (size_t node = 0; node < profile->node_count; node++) {
		if (!profile->ends_stack[node])
			continue;
		if (!fg_weight_scale(&weights->self[node], factor) ||
		    !fg_weight_add(&weights->total, weights->self[node]))
			return fg_fail(error, FG_BAD_INPUT,
				       "the scaled weights do not fit 64 bits");
	}
	return FG_OK;
}

void fg_frame_as_folded(const void *context, fg_frame_text *frame, fg_buffer *scratch)
{
	(void)context, (void)scratch;
	if (frame->suffixed)
		frame->module = FG_STR("");
	else
		*frame = fg_frame_from_folded(frame->name);
}
