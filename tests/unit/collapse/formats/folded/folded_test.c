#include "tests/unit/collapse/reading.h"

TEST(line_without_a_count_is_counted_and_shown)
{
	outcome got = read_bytes(FG_STR("main;parse 3\nmain;draw\nmain;a 1\nmain;b 1,5\n"),
				 (fg_read_options){0});

	assert_string_equal(
		fg_buffer_text(&got.notes),
		"skipped 2 unreadable lines; the first is line 2: expected a count after "
		"the stack: \"main;draw\"\n");
	assert_int_equal(got.profile->measures[0].skipped, 2);
	outcome_free(&got);
}

TEST(negative_and_overflowing_weights_are_refused_by_line)
{
	assert_refused("a;b 1\na;c -1\n", "line 2: a weight cannot be negative");
	assert_refused("a;b 1 1\na;c -1 1\n", "line 2: a weight cannot be negative");
	assert_refused("a;b 18446744073709551616\n", "line 1: the weight passes");
	assert_refused("a;b 18446744073709551615\na;c 1\n", "line 2: the total weight passes");
	assert_refused("a;b 18446744073709551615 1\na;c 1 1\n", "the total weight passes");
}

TEST(any_bytes_in_a_name_survive)
{
	const fg_str text = FG_STR("a;\0b\xff;c\rd 1\na;e\t\xc3 2\n");
	outcome got = read_bytes(text, (fg_read_options){0});

	assert_true(fg_str_equal(fg_buffer_str(&got.folded), text));
	outcome_free(&got);
}

TEST(suffix_becomes_a_kind_even_before_two_counts)
{
	outcome got = read_bytes(FG_STR("main;read_[k] 1 2\n"), (fg_read_options){0});
	fg_frame_text leaf = fg_profile_frame_text(got.profile, got.profile->nodes[2].frame);

	assert_int_equal(got.profile->column_count, 2);
	assert_int_equal(got.profile->node_count, 3);
	assert_string_equal(leaf.name.data, "read");
	assert_int_equal(leaf.kind, FG_KIND_KERNEL);
	outcome_free(&got);
}

TEST(stack_that_extends_a_name_of_the_previous_one_is_its_own)
{
	assert_reads("a;bc;d 1\na;b 2\na;bc 4\na;b;c 8\n", "a;b 2\na;b;c 8\na;bc 4\na;bc;d 1\n",
		     NULL);
}

TEST(comment_or_option_says_that_numbers_belong_to_names)
{
	static const char marked[] = "# fg: counts=1 unit=unknown\npool;shard 12 30\n";

	assert_reads_with((fg_read_options){.counts = 1}, "pool;shard 12 30\n", marked, NULL);
	assert_reads(marked, marked, NULL);
}

TEST(one_single_count_among_many_pairs_is_noted)
{
	assert_reads("a;b 1 2\na;c 1 2\na;d 1 2\na;e 1 2\na;f 1",
		     "a;b 1 2\na;c 1 2\na;d 1 2\na;e 1 2\na;f 1\n", "but line 5 does not");
}

TEST(long_run_of_pairs_settles_on_two_counts)
{
	fg_buffer text = {0};

	for (int i = 1; i <= 200000; i++)
		fg_buffer_printf(&text, "main;parse %d 1\n", i);
	assert_reads(fg_buffer_text(&text), "main;parse 20000100000 200000\n", NULL);
	fg_buffer_add_text(&text, "main;draw 1\n");
	assert_refused(fg_buffer_text(&text), "line 200001: expected two counts");
	fg_buffer_free(&text);
}

TEST(comments_of_joined_files_add_up)
{
	assert_reads(
		"# fg: event=e samples=2 lost=1 unit=u\na 1\n# fg: event=e samples=3 unit=u\na 1\n",
		"# fg: event=e samples=5 lost=1 unit=u\na 2\n", NULL);
	assert_reads("a 1\n# fg: samples=3 unit=u\na 1\n", "# fg: unit=u\na 2\n", "state no unit");
	assert_reads("# fg: samples=3,4 unit=u\na 1 2\n", "# fg: samples=3,4 unit=u\na 1 2\n",
		     NULL);
	assert_refused("# fg: unit=bytes\na 1\n# fg: unit=cycles\na 1\n",
		       "line 3: the units differ");
}

TEST(stack_that_resembles_a_comment_survives)
{
	static const char text[] = "  # b;c 3\n # 1\n # a;c 2\n#;c 4\n";
	outcome got = read_bytes(FG_STR(" # a;c 2\n"), (fg_read_options){0});

	assert_string_equal(fg_profile_frame_text(got.profile, 0).name.data, "# a");
	assert_reads(text, text, NULL);
	outcome_free(&got);
}

TEST(text_that_happens_to_end_in_numbers_is_refused_or_noted)
{
	static const char log[] = "GET /a status 200\nGET /b status 404\nGET /c; then status 200\n";

	assert_refused(log, "unrecognised text that starts \"GET /a status 200\"");
	assert_refused("    60.00%  001\n    40.00%  000\n", "unrecognised text");
	assert_refused("a;b 1\ra;c 2\r", "carriage return");
	assert_reads("see page 12\n", "see page 12\n", "may be ordinary text");
	assert_reads("Samples taken, with errors: 0\na;b 1\n",
		     "Samples taken, with errors: 0\na;b 1\n", "may be ordinary text");
	assert_reads("draw 1\nparse(int, char) 2\n", "draw 1\nparse(int, char) 2\n", NULL);
	assert_reads_with((fg_read_options){.from = "folded"}, log, log, NULL);
}

TEST(first_line_may_be_very_deep)
{
	fg_buffer text = {0};

	for (int i = 0; i < 300000; i++)
		fg_buffer_add_text(&text, "f;");
	fg_buffer_add_text(&text, "leaf 1\n");
	assert_reads(fg_buffer_text(&text), fg_buffer_text(&text), NULL);
	fg_buffer_free(&text);
}

TEST(input_without_stacks_is_refused)
{
	assert_refused("", "found empty input; expected ");
	assert_refused(" \n\n", "found empty input");
	assert_refused("# fg: unit=bytes\n", "only comments");
	assert_refused("\1\2\3\4\5", "binary data");
	assert_refused_with((fg_read_options){.from = "folded"}, "main\n",
			    "found no samples; line 1: expected a count");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_without_a_count_is_counted_and_shown),
		cmocka_unit_test(negative_and_overflowing_weights_are_refused_by_line),
		cmocka_unit_test(any_bytes_in_a_name_survive),
		cmocka_unit_test(suffix_becomes_a_kind_even_before_two_counts),
		cmocka_unit_test(stack_that_extends_a_name_of_the_previous_one_is_its_own),
		cmocka_unit_test(comment_or_option_says_that_numbers_belong_to_names),
		cmocka_unit_test(one_single_count_among_many_pairs_is_noted),
		cmocka_unit_test(long_run_of_pairs_settles_on_two_counts),
		cmocka_unit_test(comments_of_joined_files_add_up),
		cmocka_unit_test(stack_that_resembles_a_comment_survives),
		cmocka_unit_test(text_that_happens_to_end_in_numbers_is_refused_or_noted),
		cmocka_unit_test(first_line_may_be_very_deep),
		cmocka_unit_test(input_without_stacks_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
