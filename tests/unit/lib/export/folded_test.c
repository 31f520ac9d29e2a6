#include "lib/export/folded.h"

#include "tests/unit/support/unit.h"

static void add(fg_profile *profile, const char *stack, const char *module, uint64_t weight)
{
	uint32_t node = FG_ROOT;
	fg_error error;

	for (fg_str rest = fg_str_of(stack), name; fg_str_next_field(&rest, ';', &name);) {
		fg_frame_text text = fg_frame_from_folded(name);

		text.module = fg_str_of(module);
		node = fg_profile_child(profile, node, fg_profile_frame(profile, &text));
	}
	assert_int_equal(fg_profile_add(profile, node, 0, fg_weight_of(weight), &error), FG_OK);
}

static void assert_writes(const fg_profile *profile, fg_header_choice header, const char *expected)
{
	fg_output output = FG_OUTPUT_IN_MEMORY;
	fg_error error;

	assert_int_equal(fg_folded_write(profile, header, &output, &error), FG_OK);
	assert_string_equal(fg_buffer_text(&output.buffer), expected);
	fg_buffer_free(&output.buffer);
}

TEST(lines_are_in_bytewise_order_weights_included)
{
	fg_profile *profile = fg_profile_new(1);

	add(profile, "a_[k]", "", 1);
	add(profile, "a;b", "", 1);
	add(profile, "a", "", 5);
	add(profile, "a.c", "", 0);
	add(profile, "a 7;x", "", 1);
	add(profile, "a 3;x", "", 1);
	add(profile, "\xc3\xa9", "", 1);
	assert_writes(profile, FG_HEADER_IF_STATED,
		      "a 3;x 1\na 5\na 7;x 1\na.c 0\na;b 1\na_[k] 1\n\xc3\xa9 1\n");
	fg_profile_free(profile);
}

TEST(stacks_that_read_the_same_are_summed)
{
	fg_profile *profile = fg_profile_new(1);

	add(profile, "a;b;c", "one", 1);
	add(profile, "a;d", "one", 2);
	add(profile, "a;b;c", "two", 4);
	add(profile, "a;b", "three", 8);
	assert_writes(profile, FG_HEADER_IF_STATED, "a;b 8\na;b;c 5\na;d 2\n");
	fg_profile_free(profile);
}

TEST(empty_stack_and_one_like_a_comment_keep_their_lines)
{
	fg_profile *profile = fg_profile_new(2);

	add(profile, "", "", 1);
	add(profile, "# a;b", "", 2);
	add(profile, "#", "", 3);
	assert_writes(profile, FG_HEADER_IF_STATED, " # 3 0\n # a;b 2 0\n 1 0\n");
	fg_profile_free(profile);
}

TEST(header_is_written_if_stated_or_asked_for)
{
	fg_profile *profile = fg_profile_new(1);

	add(profile, "a", "", 1);
	fg_measure_set_name(profile->measures[0].unit, FG_STR("bytes"));
	assert_writes(profile, FG_HEADER_IF_STATED, "a 1\n");
	assert_writes(profile, FG_HEADER_ALWAYS, "# fg: unit=bytes\na 1\n");
	profile->measures[0].stated = true;
	assert_writes(profile, FG_HEADER_IF_STATED, "# fg: unit=bytes\na 1\n");
	assert_writes(profile, FG_HEADER_NEVER, "a 1\n");
	fg_profile_free(profile);
}

TEST(header_warns_if_every_leaf_ends_in_a_number)
{
	fg_profile *profile = fg_profile_new(1);

	add(profile, "a;shard 1", "", 2);
	assert_writes(profile, FG_HEADER_IF_STATED, "# fg: counts=1 unit=unknown\na;shard 1 2\n");
	assert_writes(profile, FG_HEADER_NEVER, "a;shard 1 2\n");
	add(profile, "a", "", 3);
	assert_writes(profile, FG_HEADER_IF_STATED, "a 3\na;shard 1 2\n");
	fg_profile_free(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_in_bytewise_order_weights_included),
		cmocka_unit_test(stacks_that_read_the_same_are_summed),
		cmocka_unit_test(empty_stack_and_one_like_a_comment_keep_their_lines),
		cmocka_unit_test(header_is_written_if_stated_or_asked_for),
		cmocka_unit_test(header_warns_if_every_leaf_ends_in_a_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
