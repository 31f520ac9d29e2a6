#include "record/stat/tally.h"

#include <math.h>

#include "tests/unit/support/unit.h"

TEST(a_counter_that_ran_a_quarter_of_the_time_is_scaled_and_flagged)
{
	fg_count_totals tally = {0};

	fg_count_totals_add(&tally,
			    (fg_counter_value){.value = 1000, .enabled = 400, .running = 400});
	assert_false(tally.scaled);
	fg_count_totals_add(&tally,
			    (fg_counter_value){.value = 750, .enabled = 400, .running = 100});
	assert_true(tally.scaled);
	assert_int_equal(tally.least, 1000);
	assert_int_equal(tally.most, 3000);
	assert_int_equal(tally.mean, 2000);
}

TEST(a_run_in_which_the_counter_never_ran_is_no_zero)
{
	fg_count_totals tally = {0};

	fg_count_totals_add(&tally, (fg_counter_value){.enabled = 400});
	assert_int_equal(tally.runs, 0);
	fg_count_totals_add(&tally, fg_reading_exact(70));
	assert_int_equal(tally.mean, 70);
	assert_int_equal(tally.least, 70);
	assert_true(isnan(fg_count_totals_deviation(&tally)));
}

TEST(two_kinds_of_core_add_up_without_scaling_each)
{
	fg_counter_value reading = {0};
	fg_count_totals tally = {0};

	fg_reading_join(&reading, (fg_counter_value){.value = 900, .enabled = 100, .running = 75});
	fg_reading_join(&reading, (fg_counter_value){.value = 100, .enabled = 101, .running = 25});
	fg_count_totals_add(&tally, reading);
	assert_int_equal(tally.mean, 1000);
	assert_false(tally.scaled);
}

TEST(a_span_is_scaled_by_its_own_times)
{
	fg_counter_value sum = {0};
	fg_count_totals tally = {0};

	fg_reading_add_span(&sum, (fg_counter_value){5000, 900, 900},
			    (fg_counter_value){5100, 1000, 950});
	fg_count_totals_add(&tally, sum);
	assert_int_equal(tally.mean, 200);
}

TEST(a_span_spent_asleep_is_a_true_zero)
{
	const fg_counter_value same = {5000, 900, 900};
	fg_counter_value sum = {0};
	fg_count_totals tally = {0};

	fg_reading_add_span(&sum, same, same);
	fg_count_totals_add(&tally, sum);
	assert_int_equal(tally.runs, 1);
	assert_int_equal(tally.most, 0);
}

TEST(a_small_spread_survives_large_counts)
{
	fg_count_totals tally = {0};

	for (uint64_t i = 0; i < 3; i++)
		fg_count_totals_add(&tally, fg_reading_exact(1000000000000000 + 10 * i));
	assert_true(fabs(fg_count_totals_deviation(&tally) - 10) < 1e-9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_counter_that_ran_a_quarter_of_the_time_is_scaled_and_flagged),
		cmocka_unit_test(a_run_in_which_the_counter_never_ran_is_no_zero),
		cmocka_unit_test(two_kinds_of_core_add_up_without_scaling_each),
		cmocka_unit_test(a_span_is_scaled_by_its_own_times),
		cmocka_unit_test(a_span_spent_asleep_is_a_true_zero),
		cmocka_unit_test(a_small_spread_survives_large_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
