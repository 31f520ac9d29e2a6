#include "record/stack_watch.h"

#include <string.h>

#include "tests/unit/support/unit.h"

enum {
	TOP = 0x10000,
	WORDS = 6,
	COPIED = 4,
	SP = TOP - WORDS * 8,
	PERIOD = 1000000,
};

/* The thread takes `samples`, the last at `*time`, and is read `delay` later. */
static void run(fg_stack_watch *watch, uint64_t *time, int samples, uint64_t delay, uint64_t parent)
{
	const uint64_t words[WORDS] = {1, 2, 3, 4, parent, 6};

	while (samples-- > 0)
		fg_stack_watch_count(watch, *time += PERIOD);
	assert_true(fg_stack_watch_add(watch, words, WORDS, *time + delay, *time + delay + 10));
}

/* 0 if it is in doubt. */
static uint64_t parent_at(const fg_stack_watch *watch, uint64_t time)
{
	uint64_t rest[WORDS - COPIED] = {0};
	uint32_t from;

	if (fg_stack_watch_judge(watch, time, PERIOD, &from) >= FG_VERDICT_SO_FAR)
		fg_stack_watch_lend(watch, from, SP + COPIED * 8, (uint8_t *)rest);
	return rest[0];
}

TEST(only_a_word_that_prompt_reads_agree_on_is_lent)
{
	fg_stack_watch watch = {.top = TOP};
	uint64_t time = 0;

	for (int i = 0; i < 3; i++)
		run(&watch, &time, 1, 1000, 70);
	assert_int_equal(parent_at(&watch, PERIOD), 0);
	assert_int_equal(parent_at(&watch, time), 70);
	assert_int_equal(parent_at(&watch, time + PERIOD), 0);
	run(&watch, &time, 1, 1000, 80);
	assert_int_equal(parent_at(&watch, time), 0);
	fg_stack_watch_free(&watch);
}

TEST(a_stall_is_bridged_only_by_a_long_run_of_agreement)
{
	fg_stack_watch watch = {.top = TOP};
	uint64_t time = 0;

	run(&watch, &time, 1, 1000, 70);
	run(&watch, &time, 20, 1000, 70);

	const uint64_t stalled = time - UINT64_C(10) * PERIOD;

	for (int i = 0; i < 40; i++) {
		assert_int_equal(parent_at(&watch, stalled), 0);
		run(&watch, &time, 1, 1000, 70);
	}
	assert_int_equal(parent_at(&watch, stalled), 70);
	fg_stack_watch_free(&watch);
}

TEST(a_copy_with_other_outer_frames_is_not_continued)
{
	const uint64_t inner_differs[COPIED] = {9, 9, 3, 4}, outer_differs[COPIED] = {1, 2, 9, 4};
	const size_t size = sizeof inner_differs;
	fg_stack_watch watch = {.top = TOP};
	uint64_t time = 0;

	run(&watch, &time, 1, 1000, 70);
	assert_true(fg_stack_watch_continues(&watch, 0, SP, (const uint8_t *)inner_differs, size));
	assert_false(fg_stack_watch_continues(&watch, 0, SP, (const uint8_t *)outer_differs, size));
	assert_false(
		fg_stack_watch_continues(&watch, 0, SP - 64, (const uint8_t *)inner_differs, size));
	fg_stack_watch_free(&watch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_word_that_prompt_reads_agree_on_is_lent),
		cmocka_unit_test(a_stall_is_bridged_only_by_a_long_run_of_agreement),
		cmocka_unit_test(a_copy_with_other_outer_frames_is_not_continued),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
