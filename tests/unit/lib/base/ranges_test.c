#include "lib/base/ranges.h"

#include "lib/base/hash.h"
#include "tests/unit/support/unit.h"

static void assert_sorts(uint32_t count, uint64_t start_mask)
{
	fg_ranges ranges = {0};
	uint64_t balance = 0;

	for (uint32_t i = 0; i < count; i++) {
		const uint64_t start = fg_hash_number(i / 4, 1) & start_mask;

		assert_true(fg_ranges_add(&ranges, start, start + 1 + i % 3, i));
		balance += start ^ i;
	}
	fg_ranges_seal(&ranges);
	assert_int_equal(ranges.count, count);
	for (size_t i = 0; i < count; i++)
		balance -= ranges.items[i].start ^ ranges.items[i].item;
	assert_int_equal(balance, 0);
	for (size_t i = 1; i < count; i++) {
		const fg_range *a = &ranges.items[i - 1], *b = a + 1;

		assert_true(a->start != b->start ? a->start < b->start
			    : a->end != b->end	 ? a->end > b->end
						 : a->item < b->item);
	}
	fg_ranges_free(&ranges);
}

TEST(few_and_many_ranges_sort_alike)
{
	assert_sorts(100, 0xfff0);
	assert_sorts(5000, 0);
	assert_sorts(5000, 0xff00000ff0);
	assert_sorts(5000, ~UINT64_C(15));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(few_and_many_ranges_sort_alike)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
