#include "tests/unit/collapse/reading.h"

#define RULE "-----------+-------------------------------------------------------\n"

TEST(stacks_are_leaf_first_and_units_are_converted)
{
	assert_reads(
		"File: app\nType: cpu\n" RULE "   handler:  /api\n      10ms   f (inline)\n"
		"             main\n" RULE "         0   g\n" RULE
		"        2s   h<int, int>\n             main\n" RULE,
		"# fg: event=cpu unit=nanoseconds\nmain;f 10000000\nmain;h<int, int> 2000000000\n",
		NULL);
}

TEST(rounded_weights_are_noted)
{
	assert_reads("Type: inuse_space\n" RULE "     bytes:  640B\n    1.50kB   f\n" RULE,
		     "# fg: event=inuse_space unit=bytes\nf 1536\n", "rounds weights");
}

TEST(a_cut_stack_is_left_out)
{
	assert_reads("Type: samples\n" RULE "         3   f\n" RULE
		     "         2   g\n             ma",
		     "# fg: event=samples cut=yes unit=samples\nf 3\n", "middle of a stack");
}

TEST(impossible_weights_are_refused)
{
	assert_refused("Type: cpu\n" RULE "     -10ms   f\n" RULE, "line 3: expected a weight");
	assert_refused("Type: cpu\n" RULE "      10ms   f\n" RULE "       1kB   f\n" RULE,
		       "bytes follows one in nanoseconds");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stacks_are_leaf_first_and_units_are_converted),
		cmocka_unit_test(rounded_weights_are_noted),
		cmocka_unit_test(a_cut_stack_is_left_out),
		cmocka_unit_test(impossible_weights_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
