#include "record/perf/attach_duplicates.h"

#include "lib/base/buffer.h"
#include "tests/unit/support/unit.h"

#define SAMPLE(at, on, id)                                                                         \
	{                                                                                          \
		FG_RECORD_SAMPLE, 1, 1, at, .sample = {                                            \
			.period = 10,                                                              \
			.cpu = (on),                                                               \
			.event_id = (id)                                                           \
		}                                                                                  \
	}
#define SWITCH(at, how)                                                                            \
	{                                                                                          \
		FG_RECORD_SWITCH, 1, 1, at, .switched = FG_SWITCH_##how                            \
	}

static void list(void *text, const fg_record *record)
{
	bool wakes = record->kind == FG_RECORD_SWITCH && record->switched == FG_SWITCH_IN;

	fg_buffer_printf(text, "%s%d ", wakes ? "in" : "", (int)record->time);
}

static uint64_t expect(const fg_record *records, const char *times)
{
	fg_attach_duplicates overlap = {.attached_at = 1};
	fg_buffer text = {0};

	for (; records->time; records++)
		fg_attach_duplicates_filter(&overlap, records, list, &text);
	assert_string_equal(fg_buffer_text(&text), times);
	fg_buffer_free(&text);
	fg_attach_duplicates_free(&overlap);
	return overlap.dropped;
}

TEST(one_event_counts_on_each_cpu_until_the_thread_ends)
{
	const fg_record records[] = {
		SAMPLE(2, 0, 70),
		SAMPLE(3, 0, 80),
		SAMPLE(4, 1, 81),
		SAMPLE(5, 0, 70),
		{FG_RECORD_EXIT, 1, 1, 6, {{0}}},
		SAMPLE(7, 0, 80),
		{0},
	};

	assert_int_equal(expect(records, "2 4 5 6 7 "), 10);
}

TEST(a_wait_reported_twice_differs_from_a_lost_record)
{
	const fg_record records[] = {
		SWITCH(1, BLOCKED),
		SWITCH(500000, BLOCKED),
		SWITCH(500100, BLOCKED),
		SWITCH(9000000, BLOCKED),
		{0},
	};

	expect(records, "1 in1 500000 in500000 500100 9000000 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_event_counts_on_each_cpu_until_the_thread_ends),
		cmocka_unit_test(a_wait_reported_twice_differs_from_a_lost_record),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
