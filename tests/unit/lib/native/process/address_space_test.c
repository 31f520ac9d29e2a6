#include "lib/native/process/address_space.h"

#include "tests/unit/support/unit.h"

TEST(a_mapping_splits_the_one_beneath_it)
{
	fg_address_space space = {0};

	assert_true(fg_address_space_map(&space, (fg_mapping){100, 400, 1000, NULL}));
	assert_true(fg_address_space_map(&space, (fg_mapping){200, 300, 7, NULL}));
	assert_int_equal(fg_address_space_find(&space, 199)->offset, 1000);
	assert_int_equal(fg_address_space_find(&space, 200)->offset, 7);
	assert_int_equal(fg_address_space_find(&space, 300)->offset, 1200);
	assert_null(fg_address_space_find(&space, 400));
	fg_address_space_free(&space);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(a_mapping_splits_the_one_beneath_it)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
