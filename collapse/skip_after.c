#include "collapse/skip_after.h"

#include <stdlib.h>

#include "collapse/formats/perf_symbol.h"
#include "lib/profile/transform.h"

typedef struct frame_plan {
	bool matches;
	uint32_t copy; /* In the new profile, once it is needed there. */
} frame_plan;

static void plan_frames(const fg_profile *from, const fg_text_list *names, const fg_notes *notes,
			frame_plan *frames)
{
	for (uint32_t frame = 0; frame < from->frame_count; frame++)
		frames[frame] = (frame_plan){false, FG_NONE};
	for (size_t i = 0; i < names->count; i++) {
		/* inferno matches the symbol as perf prints it, arguments included. */
		fg_str name = fg_str_of(names->items[i]), bare = fg_symbol_without_arguments(name);
		bool found = false;

		for (uint32_t frame = 0; frame < from->frame_count; frame++) {
			fg_str own = from->strings.items[from->frames[frame].name];

			if (fg_str_equal(own, name) || fg_str_equal(own, bare))
				found = frames[frame].matches = true;
		}
		if (!found)
			fg_note(notes, "--skip-after: no function is named %s", names->items[i]);
	}
}

/* `copies` starts as zeros. It first marks the nodes that stay, then holds their new numbers. */
static fg_status copy_stacks(const fg_profile *from, frame_plan *frames, uint32_t *copies,
			     fg_profile *into, fg_error *error)
{
	fg_status status = FG_OK;

	for (size_t node = from->node_count - 1; node > FG_ROOT; node--) {
		copies[node] |= from->ends_stack[node];
		if (!frames[from->nodes[node].frame].matches)
			copies[from->nodes[node].parent] |= copies[node];
	}
	copies[FG_ROOT] = FG_ROOT;
	for (size_t node = 1; node < from->node_count && status == FG_OK; node++) {
		const fg_node *old = &from->nodes[node];
		frame_plan *frame = &frames[old->frame];

		if (!copies[node])
			continue;
		if (frame->copy == FG_NONE) {
			fg_frame_text text = fg_profile_frame_text(from, old->frame);

			frame->copy = fg_profile_frame(into, &text);
		}
		copies[node] = fg_profile_child(
			into, frame->matches ? FG_ROOT : copies[old->parent], frame->copy);
		for (size_t i = 0; from->ends_stack[node] && i < from->column_count && !status; i++)
			status = fg_profile_add(into, copies[node], i, from->columns[i].self[node],
						error);
	}
	return status;
}

fg_status fg_skip_callers(fg_profile **profile, const fg_text_list *names, const fg_notes *notes,
			  fg_error *error)
{
	fg_profile *from = *profile, *into = fg_profile_new_like(from);
	frame_plan *frames = calloc(from->frame_count, sizeof *frames);
	uint32_t *copies = calloc(from->node_count, sizeof *copies);
	fg_status status;

	if (into && frames && copies) {
		plan_frames(from, names, notes, frames);
		status = copy_stacks(from, frames, copies, into, error);
	} else {
		status = fg_fail_memory(error);
	}
	*profile = status == FG_OK ? into : from;
	fg_profile_free(status == FG_OK ? from : into);
	free(frames);
	free(copies);
	return status;
}
