#include "lib/profile/weight.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

static fg_weight parsed(const char *text)
{
	fg_weight weight;

	assert_int_equal(fg_weight_parse(fg_str_of(text), &weight), FG_WEIGHT_VALID);
	return weight;
}

static void assert_weight(fg_weight weight, const char *expected)
{
	fg_buffer text = {0};

	fg_weight_write(&text, weight);
	assert_buffer(&text, expected);
}

TEST(decimals_add_up_exactly)
{
	fg_weight sum = parsed("0.1");

	assert_true(fg_weight_add(&sum, parsed("0.2")));
	assert_weight(sum, "0.3");
	assert_true(fg_weight_add(&sum, parsed(".70")));
	assert_weight(sum, "1");
	assert_weight(fg_weight_distance(parsed("1.25"), parsed("3.1")), "1.85");
}

TEST(exponents_move_the_point)
{
	assert_weight(parsed("2.5e3"), "2500");
	assert_weight(parsed("5E-1"), "0.5");
	assert_weight(parsed("0e999999999999"), "0");
	assert_weight(parsed("15e-19"), "0.000000000000000002");
}

TEST(the_largest_weight_is_exact_and_one_more_is_refused)
{
	fg_weight weight = parsed("18446744073709551615.5"), other;

	assert_false(fg_weight_add(&weight, parsed("0.5")));
	assert_weight(weight, "18446744073709551615.5");
	assert_int_equal(fg_weight_parse(FG_STR("18446744073709551616"), &other),
			 FG_WEIGHT_TOO_LARGE);
	assert_int_equal(fg_weight_parse(FG_STR("1e20"), &other), FG_WEIGHT_TOO_LARGE);
}

TEST(other_text_is_no_weight)
{
	static const char *const texts[] = {"",	   ".",	    "-",    "e5",  "1e",
					    "1e+", "1.2.3", "0x10", "nan", "1 "};
	fg_weight weight;

	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
		assert_int_equal(fg_weight_parse(fg_str_of(texts[i]), &weight),
				 FG_WEIGHT_NOT_A_NUMBER);
	assert_int_equal(fg_weight_parse(FG_STR("-3"), &weight), FG_WEIGHT_NEGATIVE);
}

TEST(scaling_keeps_small_weights_and_adds_no_noise)
{
	fg_weight tenth = parsed("985"), tiny = parsed("1"), huge = parsed("1e19");

	assert_true(fg_weight_scale(&tenth, 0.1L));
	assert_weight(tenth, "98.5");
	assert_true(fg_weight_scale(&tiny, 1e-9L / 3));
	assert_weight(tiny, "0.000000000333333");
	assert_false(fg_weight_scale(&huge, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_add_up_exactly),
		cmocka_unit_test(exponents_move_the_point),
		cmocka_unit_test(the_largest_weight_is_exact_and_one_more_is_refused),
		cmocka_unit_test(other_text_is_no_weight),
		cmocka_unit_test(scaling_keeps_small_weights_and_adds_no_noise),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
