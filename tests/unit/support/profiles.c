#include "tests/unit/support/profiles.h"

#include "lib/export/folded.h"
#include "tests/unit/support/unit.h"

uint32_t add_stack(fg_profile *profile, const char *stack, size_t column, uint64_t weight)
{
	fg_str rest = fg_str_of(stack), name;
	uint32_t node = FG_ROOT;
	fg_error error;

	while (fg_str_next_field(&rest, ';', &name)) {
		fg_frame_text frame = fg_frame_from_folded(name);

		node = fg_profile_child(profile, node, fg_profile_frame(profile, &frame));
	}
	assert_int_equal(fg_profile_add(profile, node, column, fg_weight_of(weight), &error),
			 FG_OK);
	return node;
}

void assert_folded(const fg_profile *profile, const char *expected)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_error error;

	assert_int_equal(fg_folded_write(profile, FG_HEADER_NEVER, &output, &error), FG_OK);
	assert_buffer(&output.buffer, expected);
}

void assert_buffer(fg_buffer *buffer, const char *expected)
{
	assert_false(buffer->failed);
	assert_string_equal(fg_buffer_text(buffer), expected);
	fg_buffer_free(buffer);
}
