/* A comparison keeps both sides, and finds nothing between equal ones. */
#include "diff/analysis/verdict.h"
#include "diff/compare.h"
#include "tests/unit/properties/support/invent.h"

static fg_runs start_runs(const fg_diff_options *options, size_t expected)
{
	static const fg_transform_options none = {0};
	fg_runs runs;

	MUST(fg_runs_start(&runs, options, &none, expected, (fg_notes){0}, &error));
	return runs;
}

static void add_run(fg_runs *runs, int side, const stacks *list)
{
	fg_profile *run = profile_of(list);

	MUST(fg_runs_add(runs, side, "run", NULL, &run, &error));
	fg_profile_free(run);
}

static void add_side(stacks *pair, size_t side, const stacks *list)
{
	for (size_t i = 0; i < list->count; i++) {
		fg_weight weights[FG_MOST_COLUMNS] = {{0}};

		weights[side] = list->items[i].weights[0];
		stacks_add(pair, list->items[i].text, weights);
	}
}

PROPERTY(each_side_keeps_its_stacks)
{
	const fg_diff_options options = fg_diff_options_default();
	fg_runs runs = start_runs(&options, 2);
	stacks expected = {.columns = 2};

	for (int side = 0; side < 2; side++) {
		stacks list = invent_stacks(d, (recipe){ANY_BYTES, 0, 18, true, false});

		add_run(&runs, side, &list);
		add_side(&expected, (size_t)side, &list);
		stacks_free(&list);
	}
	MUST(fg_runs_finish(&runs, &error));

	stacks got = stacks_of(runs.pair);

	assert_same_stacks(&got, &expected);
	stacks_free(&got);
	stacks_free(&expected);
	fg_runs_free(&runs);
}

static void assert_unchanged(const fg_profile *pair)
{
	for (size_t node = 0; node < pair->node_count; node++)
		assert_weight(pair->columns[1].self[node], pair->columns[0].self[node]);
}

PROPERTY(a_profile_diffed_with_itself_is_unchanged_and_passes_the_gate)
{
	const uint64_t count = 1 + roll(d, 2) * roll(d, 6);
	stacks list = invent_stacks(
		d, (recipe){ANY_BYTES, UINT64_MAX / MOST_LINES / count, 18, true, false});
	fg_diff_options options = fg_diff_options_default();
	fg_runs runs = start_runs(&options, 2 * count);
	fg_comparison comparison = {0};

	options.fail_on_regression = true;
	options.normalize = roll(d, 2);
	options.strip_addresses = roll(d, 2);
	for (uint64_t run = 0; run < 2 * count; run++) {
		add_run(&runs, (int)(run % 2), &list);
		shuffle(d, list.items, list.count, sizeof *list.items);
	}
	MUST(fg_compare(&comparison, &runs, &(fg_render_options){.exact = roll(d, 2)}, FG_ONLY_LOOK,
			&error));
	assert_unchanged(runs.pair);
	assert_unchanged(comparison.profile);
	assert_int_equal(comparison.regression_count, 0);
	for (size_t i = 0; i < comparison.finding_count; i++)
		assert_int_equal(fg_finding_judgement(&comparison.findings[i]), FG_UNCLEAR);
	assert_int_equal(comparison.weight.judgement, FG_UNCLEAR);
	assert_int_equal(fg_verdict_exit_code(&comparison), 0);
	fg_comparison_free(&comparison);
	fg_runs_free(&runs);
	stacks_free(&list);
}

int main(int argc, char **argv)
{
	const property properties[] = {
		ROUNDS(each_side_keeps_its_stacks, 50),
		ROUNDS(a_profile_diffed_with_itself_is_unchanged_and_passes_the_gate, 80),
	};

	(void)argc;
	return check_properties(properties, FG_COUNT_OF(properties), argv[1]);
}
