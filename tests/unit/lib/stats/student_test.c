#include <math.h>

#include "lib/stats/student.h"
#include "tests/unit/support/unit.h"

TEST(tails_agree_with_the_closed_forms_for_one_and_two_degrees)
{
	for (int step = -40; step <= 40; step++) {
		const double t = step * 0.37;

		assert_true(fabs(fg_student_tail(t, 1) - (0.5 - atan(t) / M_PI)) < 1e-12);
		assert_true(fabs(fg_student_tail(t, 2) - (0.5 - t / (2 * sqrt(2 + t * t)))) <
			    1e-12);
	}
}

TEST(quantiles_agree_with_the_printed_tables)
{
	assert_true(fabs(fg_student_quantile(0.025, 5) - 2.571) < 1e-3);
	assert_true(fabs(fg_student_quantile(0.0005, 13) - 4.221) < 1e-3);
	assert_true(fabs(fg_student_quantile(0.025, 1000) - 1.962) < 1e-3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tails_agree_with_the_closed_forms_for_one_and_two_degrees),
		cmocka_unit_test(quantiles_agree_with_the_printed_tables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
