#include "diff/compare.h"

#include "diff/report/reports.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

enum {
	ROUNDS = 5
};

static void start(fg_runs *runs, const fg_diff_options *options)
{
	static const fg_transform_options none = {0};
	fg_error error;

	assert_int_equal(
		fg_runs_start(runs, options, &none, (size_t)2 * ROUNDS, (fg_notes){0}, &error),
		FG_OK);
}

/* `lex` takes twice as long after. The sides take turns to go first. */
static void add_round(fg_runs *runs, int round)
{
	for (int turn = 0; turn < 2; turn++) {
		const int side = turn ^ (round & 1);
		fg_profile *run = fg_profile_new(1);
		fg_error error;

		add_stack(run, "main;lex", 0, 1000 * (uint64_t)(side + 1) + 7 * (uint64_t)round);
		add_stack(run, "main;draw", 0, 3000 - 11 * (uint64_t)round);
		add_stack(run, round ? "main;save" : "main;load", 0, 1);
		assert_int_equal(fg_runs_add(runs, side, "run", NULL, &run, &error), FG_OK);
		fg_profile_free(run);
	}
}

static fg_buffer judge(fg_comparison *comparison, fg_runs *runs, bool is_last)
{
	fg_buffer report = {0};
	fg_error error;

	assert_int_equal(fg_compare(comparison, runs, &(fg_render_options){0},
				    (fg_look){.is_last = is_last, .alpha_share = 1}, &error),
			 FG_OK);
	fg_report_write_json(&report, comparison, 0);
	return report;
}

static fg_buffer judge_once(const fg_diff_options *options, int rounds)
{
	fg_comparison comparison = {0};
	fg_runs runs;

	start(&runs, options);
	for (int round = 0; round < rounds; round++)
		add_round(&runs, round);

	const fg_buffer report = judge(&comparison, &runs, true);

	fg_comparison_free(&comparison);
	fg_runs_free(&runs);
	return report;
}

TEST(judging_after_each_round_gives_what_stopping_there_would)
{
	fg_diff_options options = fg_diff_options_default();

	for (int normalize = 0; normalize < 2; normalize++) {
		fg_comparison comparison = {0};
		fg_runs runs;

		options.normalize = normalize;
		start(&runs, &options);
		for (int round = 0; round < ROUNDS; round++) {
			add_round(&runs, round);

			fg_buffer got = judge(&comparison, &runs, round == ROUNDS - 1);
			fg_buffer expected = judge_once(&options, round + 1);

			assert_buffer(&got, fg_buffer_text(&expected));
			fg_buffer_free(&expected);
		}
		assert_int_equal(comparison.verdict, FG_REGRESSION);
		assert_true(fg_str_equal(comparison.subject, FG_STR("lex")));
		fg_comparison_free(&comparison);
		fg_runs_free(&runs);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(judging_after_each_round_gives_what_stopping_there_would),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
