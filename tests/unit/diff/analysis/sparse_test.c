#include "diff/analysis/sparse.h"
#include "tests/unit/support/unit.h"

TEST(marks_find_what_a_plain_search_finds)
{
	for (size_t count = 1; count <= 70; count++) {
		bool plain[70] = {false};
		fg_marks marks;

		assert_true(fg_marks_make(&marks, count));
		for (size_t step = 0; step < 6; step++) {
			for (size_t from = 0; from <= count; from++) {
				size_t next = from;

				while (next < count && !plain[next])
					next++;
				assert_int_equal(fg_marks_next(&marks, from),
						 next < count ? next : marks.size);
			}
			plain[(step * 37 + 11) % count] = true;
			fg_marks_add(&marks, (step * 37 + 11) % count);
		}
		fg_marks_clear(&marks);
		assert_int_equal(fg_marks_next(&marks, 0), marks.size);
		fg_marks_free(&marks);
	}
}

TEST(sums_list_each_key_once_and_forget_it_when_cleared)
{
	fg_sums sums;

	assert_true(fg_sums_make(&sums, 10));
	fg_sums_add(&sums, 7, 2);
	fg_sums_add(&sums, 7, -2);
	fg_sums_add(&sums, 7, 5);
	assert_int_equal(sums.count, 1);
	assert_true(sums.values[7] == 5);
	fg_sums_clear(&sums);
	fg_sums_add(&sums, 7, 1);
	assert_int_equal(sums.count, 1);
	assert_true(sums.values[7] == 1);
	fg_sums_free(&sums);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(marks_find_what_a_plain_search_finds),
		cmocka_unit_test(sums_list_each_key_once_and_forget_it_when_cleared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
