#include "record/waits.h"

#include "tests/unit/support/profiles.h"
#include "tests/unit/support/unit.h"

#define MICROSECONDS UINT64_C(1000)

typedef struct bench {
	fg_waits waits;
	fg_buffer seen;
} bench;

static void collect(void *context, const fg_wait *wait)
{
	fg_buffer *seen = context;

	fg_buffer_add(seen, wait->preempted ? FG_STR("preempted") : wait->frames);
	fg_buffer_printf(seen, "=%d ", (int)(wait->record.sample.period / MICROSECONDS));
}

static void start(bench *b)
{
	*b = (bench){.waits = {.sink = collect, .context = &b->seen}};
}

static void switch_at(bench *b, uint64_t time, fg_switch how)
{
	fg_waits_add(&b->waits,
		     &(fg_record){FG_RECORD_SWITCH, 1, 1, time * MICROSECONDS, {.switched = how}});
}

static void look_at(bench *b, uint64_t since, uint64_t time, const char *stack)
{
	fg_record asleep = {FG_RECORD_ASLEEP, 1, 1, time * MICROSECONDS, {{0}}};

	asleep.sample.period = (time - since) * MICROSECONDS;

	fg_buffer *frames = fg_waits_remember(&b->waits, &asleep);

	if (frames)
		fg_buffer_add_text(frames, stack);
}

static void finish(bench *b, uint64_t time, const char *expected)
{
	fg_waits_finish(&b->waits, time * MICROSECONDS);
	fg_waits_free(&b->waits);
	assert_buffer(&b->seen, expected);
}

TEST(a_stack_fetched_during_a_later_wait_is_not_used)
{
	bench b;

	start(&b);
	switch_at(&b, 0, FG_SWITCH_BLOCKED);
	switch_at(&b, 5000, FG_SWITCH_IN);
	switch_at(&b, 5001, FG_SWITCH_BLOCKED);
	look_at(&b, 0, 5002, "torn");
	finish(&b, 9001, "=5000 =4000 ");
	assert_int_equal(b.waits.stackless, 9000 * MICROSECONDS);
}

TEST(missed_brief_waits_go_to_a_brief_one_and_never_to_a_long_one)
{
	bench b;

	start(&b);
	switch_at(&b, 0, FG_SWITCH_BLOCKED);
	switch_at(&b, 100, FG_SWITCH_IN);
	switch_at(&b, 200, FG_SWITCH_BLOCKED);
	look_at(&b, 200, 900, "long");
	switch_at(&b, 8200, FG_SWITCH_IN);
	switch_at(&b, 8300, FG_SWITCH_BLOCKED);
	look_at(&b, 8300, 8320, "brief");
	switch_at(&b, 8350, FG_SWITCH_IN);
	switch_at(&b, 8400, FG_SWITCH_PREEMPTED);
	finish(&b, 8430, "long=8000 brief=50 brief=100 preempted=30 ");
}

TEST(a_wait_whose_end_was_lost_is_counted_and_not_guessed)
{
	bench b;

	start(&b);
	switch_at(&b, 0, FG_SWITCH_BLOCKED);
	switch_at(&b, 90000, FG_SWITCH_BLOCKED);
	look_at(&b, 90000, 90500, "second");
	finish(&b, 93000, "second=3000 ");
	assert_int_equal(b.waits.gaps, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stack_fetched_during_a_later_wait_is_not_used),
		cmocka_unit_test(missed_brief_waits_go_to_a_brief_one_and_never_to_a_long_one),
		cmocka_unit_test(a_wait_whose_end_was_lost_is_counted_and_not_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
