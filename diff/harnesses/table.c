#include "diff/harnesses/table.h"

#include <stdlib.h>

#include "lib/base/pattern.h"

const fg_harness *const fg_harnesses[FG_HARNESS_COUNT] = {
	&fg_harness_google,    &fg_harness_go,	&fg_harness_pytest,
	&fg_harness_criterion, &fg_harness_jmh, &fg_harness_hyperfine,
};

fg_status fg_harnesses_mark_frames(const fg_profile *profile, bool **marks, fg_error *error)
{
	fg_pattern *pattern = NULL;
	fg_buffer text = {0};

	for (size_t i = 0; i < FG_HARNESS_COUNT; i++)
		if (fg_harnesses[i]->own_frames)
			fg_buffer_printf(&text, "%s%s",
					 text.len ? "|" : "^(?:", fg_harnesses[i]->own_frames);
	fg_buffer_add_char(&text, ')');
	*marks = calloc(profile->frame_count + 1, sizeof **marks);

	fg_status status = *marks && !text.failed
				   ? fg_pattern_compile(fg_buffer_str(&text), &pattern, error)
				   : fg_fail_memory(error);

	for (uint32_t frame = 0; frame < profile->frame_count && status == FG_OK; frame++)
		status = fg_pattern_search(pattern, fg_profile_frame_text(profile, frame).name,
					   &(*marks)[frame], error);
	fg_pattern_free(pattern);
	fg_buffer_free(&text);
	return status;
}
