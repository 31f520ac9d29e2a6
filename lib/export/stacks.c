#include "lib/export/stacks.h"

#include <stdlib.h>

fg_status fg_stacks_start(fg_stacks *stacks, const fg_profile *profile, fg_error *error)
{
	*stacks = (fg_stacks){
		.frames = calloc(profile->frame_count + 1, sizeof *stacks->frames),
		.numbers = calloc(profile->frame_count + 1, sizeof *stacks->numbers),
		.path = calloc(profile->node_count, sizeof *stacks->path),
	};
	if (!stacks->frames || !stacks->numbers || !stacks->path)
		return fg_fail_memory(error);

	const fg_status status = fg_outline_make(&stacks->outline, profile, NULL, error);

	for (size_t row = 1; status == FG_OK && row < stacks->outline.count; row++) {
		const uint32_t frame = stacks->outline.rows[row].frame;

		if (stacks->numbers[frame] == 0) {
			stacks->frames[stacks->frame_count++] = frame;
			stacks->numbers[frame] = (uint32_t)stacks->frame_count;
		}
	}
	return status;
}

void fg_stacks_free(fg_stacks *stacks)
{
	fg_outline_free(&stacks->outline);
	free(stacks->frames);
	free(stacks->numbers);
	free(stacks->path);
}

bool fg_stacks_next(fg_stacks *stacks)
{
	while (++stacks->row < stacks->outline.count) {
		const fg_outline_row *row = &stacks->outline.rows[stacks->row];

		stacks->depth = row->depth;
		stacks->path[row->depth - 1] = stacks->numbers[row->frame] - 1;
		if (row->ends_stack)
			return true;
	}
	stacks->row = 0;
	return false;
}

fg_frame_text fg_stacks_frame(const fg_stacks *stacks, size_t number, fg_buffer *name)
{
	const fg_frame_text frame =
		fg_profile_frame_text(stacks->outline.profile, stacks->frames[number]);

	name->len = 0;
	fg_buffer_add(name, frame.name);
	fg_buffer_add(name, fg_frame_suffix(&frame));
	return frame;
}
