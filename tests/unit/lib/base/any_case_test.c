#include "lib/base/any_case.h"
#include "tests/unit/support/unit.h"

TEST(only_ascii_letters_have_a_case)
{
	assert_true(fg_any_case_equal(FG_STR("Ir_1"), FG_STR("iR_1")));
	assert_false(fg_any_case_equal(FG_STR("[@"), FG_STR("{`")));
	assert_false(fg_any_case_equal(FG_STR("\xc9"), FG_STR("\xe9")));
}

TEST(a_start_is_not_the_whole)
{
	assert_true(fg_any_case_starts_with(FG_STR("alloc-tlab"), FG_STR("ALLOC")));
	assert_false(fg_any_case_starts_with(FG_STR("alloc"), FG_STR("alloc-tlab")));
	assert_false(fg_any_case_equal(FG_STR("alloc-tlab"), FG_STR("alloc")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_ascii_letters_have_a_case),
		cmocka_unit_test(a_start_is_not_the_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
