#include "lib/stats/period.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

/* The period inferred for two sides that both have these weights. The list ends with 0. */
static double period_of(const uint64_t *weights)
{
	fg_profile *pair = fg_profile_new(2);
	double periods[2];

	for (char name[] = "a"; *weights; weights++, name[0]++) {
		add_stack(pair, name, 0, *weights);
		add_stack(pair, name, 1, *weights);
	}
	fg_period_of_sides(pair, periods);
	fg_profile_free(pair);
	return periods[0];
}

TEST(a_common_divisor_is_the_period)
{
	assert_true(period_of((const uint64_t[]){1003009 * 5, 1003009 * 3, 0}) == 1003009);
	assert_true(period_of((const uint64_t[]){250, 500, 750, 1250, 1750, 0}) == 250);
}

TEST(small_weights_with_ones_or_twos_are_counts)
{
	assert_true(period_of((const uint64_t[]){497, 301, 2, 0}) == 1);
}

TEST(anything_else_is_unknown)
{
	assert_true(period_of((const uint64_t[]){497, 301, 202, 0}) == 0);
	assert_true(period_of((const uint64_t[]){60, 40, 0}) == 0);
	assert_true(period_of((const uint64_t[]){1, 62360120, 3306084, 0}) == 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_common_divisor_is_the_period),
		cmocka_unit_test(small_weights_with_ones_or_twos_are_counts),
		cmocka_unit_test(anything_else_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
