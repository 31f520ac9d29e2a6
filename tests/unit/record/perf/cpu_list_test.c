#include "record/perf/cpu_list.h"

#include <stdlib.h>

#include "tests/unit/support/unit.h"

TEST(a_list_may_have_gaps)
{
	static const int expected[] = {0, 1, 2, 8, 10, 11};
	fg_cpu_list cpus = {0};

	assert_true(fg_cpu_list_parse(&cpus, "0-2,8,10-11\n"));
	assert_int_equal(cpus.count, 6);
	assert_memory_equal(cpus.numbers, expected, sizeof expected);
	free(cpus.numbers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_may_have_gaps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
