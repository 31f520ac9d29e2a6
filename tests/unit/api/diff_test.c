#include "tests/unit/api/calling.h"

enum {
	RUNS = 5
};

/* In each run, parse weighs about `before` or `after`, and draw about 5000. */
static fg_diff *compared(int before, int after, const fg_options *options)
{
	fg_profile *runs[2 * RUNS];
	fg_diff *diff;
	fg_error error;

	for (int i = 0; i < 2 * RUNS; i++) {
		char text[100];

		snprintf(text, sizeof text, "main;draw %d\nmain;parse %d\n", 4998 + i % RUNS,
			 (i < RUNS ? before : after) - 2 + i % RUNS);
		runs[i] = parsed(text, NULL);
	}
	assert_int_equal(fg_diff_make(runs, RUNS, runs + RUNS, RUNS, options, &diff, &error),
			 FG_OK);
	for (int i = 0; i < 2 * RUNS; i++)
		fg_profile_release(runs[i]);
	return diff;
}

static void assert_report_holds(const fg_diff *diff, const char *format, const char *part)
{
	fg_error error;
	size_t size;
	char *text;

	assert_int_equal(fg_diff_write_memory(diff, format, NULL, &text, &size, &error), FG_OK);
	assert_non_null(strstr(text, part));
	free(text);
}

TEST(a_slower_function_is_a_regression_in_every_report)
{
	fg_diff *diff = compared(1000, 2000, NULL);

	assert_int_equal(fg_diff_verdict(diff), FG_REGRESSION);
	assert_non_null(strstr(fg_diff_headline(diff), "parse"));
	assert_written(fg_diff_profile(diff), "main;draw 5000 5000\nmain;parse 1000 2000\n");
	assert_report_holds(diff, "svg", "Regression");
	assert_report_holds(diff, "json", "\"regression\"");
	assert_report_holds(diff, "junit", "<failure");
	assert_report_holds(diff, "folded", "main;parse 1000 2000");
	fg_diff_release(diff);
}

TEST(equal_sides_are_no_regression)
{
	fg_diff *diff = compared(1000, 1000, NULL);

	assert_int_equal(fg_diff_verdict(diff), FG_NO_REGRESSION);
	assert_int_equal(fg_diff_exceeded_budgets(diff), 0);
	fg_diff_release(diff);
}

TEST(a_diff_outlives_its_options)
{
	fg_options *options = options_with("budget", "^lex=10%");
	fg_error error;

	assert_int_equal(fg_options_set(options, "rename", "parse=lex", &error), FG_OK);

	fg_diff *diff = compared(1000, 1000, options);

	fg_options_release(options);
	assert_int_equal(fg_diff_exceeded_budgets(diff), 1);
	assert_report_holds(diff, "text", "^lex");
	fg_diff_release(diff);
}

TEST(a_run_that_cannot_be_compared_is_named)
{
	fg_profile *runs[] = {parsed("a 1\n", NULL), parsed("a 0\n", NULL)};
	fg_diff *diff;
	fg_error error;

	assert_int_equal(fg_diff_make(runs, 1, runs, 2, NULL, &diff, &error), FG_BAD_INPUT);
	assert_string_equal(error.message, "after[1]: it weighs 0, so it is no measurement");
	assert_null(diff);
	assert_int_equal(fg_diff_make(runs, 1, runs, 0, NULL, &diff, &error), FG_BAD_ARGUMENT);
	fg_profile_release(runs[0]);
	fg_profile_release(runs[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_slower_function_is_a_regression_in_every_report),
		cmocka_unit_test(equal_sides_are_no_regression),
		cmocka_unit_test(a_diff_outlives_its_options),
		cmocka_unit_test(a_run_that_cannot_be_compared_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
