#include "record/stat/results.h"

#include "tests/unit/support/unit.h"

/* Two runs of: a multiplexed counter, one that never ran, one that is missing, and a true zero. */
static void expect(fg_count_format format, const char *const *parts)
{
	const char *list = "cycles:u,branches,bus-cycles,major-faults";
	fg_count_plan plan;
	fg_count_results results = {.plan = &plan, .program = "a\033pp"};
	fg_buffer out = {0};
	fg_error error;

	assert_int_equal(fg_count_plan_parse(&plan, &(fg_text_list){&list, 1, 1}, &error), FG_OK);
	plan.counts[2].source = FG_COUNT_NOT_SUPPORTED;
	for (uint64_t run = 0; run < 2; run++) {
		fg_part_counts counts = {
			.readings = {{1000 + 1000 * run, 8, 2}, {0, 8, 0}, {0}, {0, 8, 8}},
			.elapsed = 1500000,
			.visits = 3,
		};

		assert_true(fg_count_results_add(&results, FG_STR(""), &counts));
		if (run == 1)
			assert_true(fg_count_results_add(&results, FG_STR("a,\"b\""), &counts));
	}
	fg_count_results_write(&results, format, &out);
	assert_null(strchr(fg_buffer_text(&out), '\033'));
	for (; *parts; parts++)
		if (!strstr(fg_buffer_text(&out), *parts))
			fail_msg("no %s in %s", *parts, fg_buffer_text(&out));
	fg_buffer_free(&out);
	fg_count_results_free(&results);
}

TEST(text_flags_what_is_not_a_plain_count)
{
	expect(FG_COUNT_TEXT,
	       (const char *[]){
		       " 6,000  cycles:u        ± 47.14%  (scaled: counted 25.0% of the time)\n",
		       " not counted  branches\n", " not supported  bus-cycles\n",
		       " 0  major-faults    ± 0.00%\n", " 1.500 ms  elapsed ",
		       " 3  visits          (in 1 of 2 runs)\n", NULL});
}

TEST(csv_leaves_unknown_numbers_empty)
{
	expect(FG_COUNT_CSV,
	       (const char *[]){"\"user\",\"count\",\"scaled\",6000,2828.43,4000,8000,2,25\n",
				"\"not counted\",,,,,0,\n", "\"not supported\",,,,,0,\n",
				"\"counted\",0,0,0,0,2,100\n", "\n\"a,\"\"b\"\"\",\"visits\",",
				NULL});
}

TEST(json_has_null_for_unknown_numbers)
{
	expect(FG_COUNT_JSON, (const char *[]){"{\"version\":1,", "\"scaled\",\"mean\":6000,",
					       "\"not counted\",\"mean\":null,",
					       "\"not supported\",\"mean\":null,",
					       "\"name\":\"a,\\\"b\\\"\"", NULL});
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_flags_what_is_not_a_plain_count),
		cmocka_unit_test(csv_leaves_unknown_numbers_empty),
		cmocka_unit_test(json_has_null_for_unknown_numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
