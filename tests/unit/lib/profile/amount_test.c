#include "lib/profile/amount.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static void assert_amount(uint64_t weight, fg_unit unit, const char *expected)
{
	fg_buffer text = {0};

	fg_amount_write(&text, fg_weight_of(weight), &unit);
	assert_buffer(&text, expected);
}

TEST(times_and_sizes_take_a_fitting_prefix)
{
	assert_amount(412236699, FG_UNIT_NANOSECONDS, "412 ms");
	assert_amount(999999999, FG_UNIT_NANOSECONDS, "1 s");
	assert_amount(1500, FG_UNIT_NANOSECONDS, "1.5 µs");
	assert_amount(7200, (fg_unit){FG_DIMENSION_TIME, 1e9, "seconds"}, "7,200 s");
	assert_amount(1572864, (fg_unit){FG_DIMENSION_BYTES, 1, "bytes"}, "1.5 MiB");
}

TEST(counts_are_exact_and_grouped)
{
	const fg_unit samples = {FG_DIMENSION_COUNT, 1, "samples"};

	assert_amount(1, samples, "1 sample");
	assert_amount(100, samples, "100 samples");
	assert_amount(UINT64_MAX, samples, "18,446,744,073,709,551,615 samples");
}

TEST(periods_without_a_unit_are_not_called_samples)
{
	fg_profile *profile = fg_profile_new(1);

	add_stack(profile, "main", 0, 40);
	assert_string_equal(fg_unit_of(profile).name, "samples");
	add_stack(profile, "main;work", 0, 1003009);
	assert_string_equal(fg_unit_of(profile).name, "");
	fg_profile_free(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_and_sizes_take_a_fitting_prefix),
		cmocka_unit_test(counts_are_exact_and_grouped),
		cmocka_unit_test(periods_without_a_unit_are_not_called_samples),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
