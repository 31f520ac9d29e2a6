#include "record/off_cpu/waits.h"

#include <stdlib.h>

#include "record/off_cpu/blocked_stacks.h"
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

	fg_buffer_add(seen,
		      wait->stack ? fg_buffer_str(&wait->stack->frames) : FG_STR("preempted"));
	fg_buffer_printf(seen, "=%d ", (int)(wait->record.sample.period / MICROSECONDS));
}

/* A made-up sample has its frames in place of a stack. Those that begin with "cut" are not whole.
 */
static void unwind(void *context, const fg_record *asleep, fg_wait_stack *stack)
{
	const char *frames = (const char *)asleep->sample.stack;

	(void)context;
	fg_buffer_add_text(&stack->frames, frames);
	stack->end = strncmp(frames, "cut", 3) == 0 ? FG_STACK_TOO_DEEP : FG_STACK_WHOLE;
}

static void start(bench *b)
{
	*b = (bench){.waits = {collect, unwind, &b->seen, .switch_weight = 1}};
}

static void switch_at(bench *b, uint64_t time, fg_switch how)
{
	fg_waits_add(&b->waits,
		     &(fg_record){FG_RECORD_SWITCH, 1, 1, time * MICROSECONDS, {.switched = how}});
}

static void look_at(bench *b, uint64_t since, uint64_t time, const char *stack)
{
	fg_record asleep = {FG_RECORD_OFF_CPU, 1, 1, time * MICROSECONDS, {{0}}};

	asleep.sample.period = (time - since) * MICROSECONDS;
	asleep.sample.blocked_pc = 1;
	asleep.sample.stack = (const uint8_t *)stack;
	fg_waits_add(&b->waits, &asleep);
}

/* The kernel samples the thread, which then blocks. */
static void block_at(bench *b, uint64_t time, const char *stack)
{
	fg_record asleep = {FG_RECORD_OFF_CPU, 1, 1, time * MICROSECONDS - 1, {{0}}};

	asleep.sample.stack = (const uint8_t *)stack;
	b->waits.samples_switches = true;
	fg_waits_add(&b->waits, &asleep);
	switch_at(b, time, FG_SWITCH_BLOCKED);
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

TEST(a_brief_wait_that_was_missed_goes_to_no_other_stack)
{
	bench b;

	start(&b);
	switch_at(&b, 950, FG_SWITCH_BLOCKED);
	switch_at(&b, 1050, FG_SWITCH_IN);
	switch_at(&b, 1200, FG_SWITCH_BLOCKED);
	look_at(&b, 1200, 2000, "long");
	switch_at(&b, 9200, FG_SWITCH_IN);
	switch_at(&b, 9850, FG_SWITCH_BLOCKED);
	look_at(&b, 9850, 9920, "brief");
	switch_at(&b, 9950, FG_SWITCH_IN);
	switch_at(&b, 9970, FG_SWITCH_PREEMPTED);
	finish(&b, 10000, "long=8000 =100 brief=100 preempted=30 ");
}

TEST(the_kernels_sample_serves_its_own_wait_and_no_later_one)
{
	bench b;

	start(&b);
	block_at(&b, 10, "first");
	switch_at(&b, 15, FG_SWITCH_IN);
	switch_at(&b, 20, FG_SWITCH_BLOCKED);
	switch_at(&b, 27, FG_SWITCH_IN);
	block_at(&b, 30, "first");
	finish(&b, 33, "first=8 =7 ");
	assert_int_equal(b.waits.estimated, 0);
}

TEST(a_look_replaces_the_kernels_sample_only_to_complete_it)
{
	bench b;

	start(&b);
	block_at(&b, 1000, "cut");
	look_at(&b, 1000, 2000, "whole");
	switch_at(&b, 3000, FG_SWITCH_IN);
	block_at(&b, 4000, "cut");
	look_at(&b, 4000, 5000, "cut-sooner");
	finish(&b, 7000, "whole=2000 cut=3000 ");
}

static void weigh_switches(bench *b, uint64_t weight)
{
	fg_waits_add(&b->waits, &(fg_record){FG_RECORD_SWITCH_WEIGHT, .switch_weight = weight});
}

TEST(in_a_flood_a_sampled_wait_stands_for_those_that_were_skipped)
{
	bench b;

	start(&b);
	block_at(&b, 100, "calm");
	switch_at(&b, 130, FG_SWITCH_IN);
	weigh_switches(&b, 2);
	block_at(&b, 200, "flood");
	switch_at(&b, 210, FG_SWITCH_IN);
	weigh_switches(&b, 0);
	switch_at(&b, 300, FG_SWITCH_BLOCKED);
	finish(&b, 310, "calm=30 flood=20 ");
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

static void tell(bench *b, uint64_t time, fg_record_kind kind, uint32_t tid)
{
	fg_waits_add(&b->waits, &(fg_record){kind, 1, tid, time * MICROSECONDS, {{0}}});
}

TEST(a_wait_is_divided_at_the_delay_and_at_the_borders_of_the_whole_programs_region)
{
	bench b;

	start(&b);
	b.waits.delayed_until = 3000 * MICROSECONDS + 1;
	switch_at(&b, 0, FG_SWITCH_BLOCKED);
	look_at(&b, 0, 500, "idle");
	tell(&b, 7000, FG_RECORD_REGION, 0);
	tell(&b, 8000, FG_RECORD_REGION, 2);
	tell(&b, 12000, FG_RECORD_REGION, 0);
	switch_at(&b, 12100, FG_SWITCH_IN);
	finish(&b, 20000, "idle=3000 idle=4000 idle=5000 idle=100 ");
}

TEST(the_wait_for_a_first_turn_counts_only_if_a_waking_ends_it)
{
	const fg_record_kind first[] = {FG_RECORD_FORK, FG_RECORD_RENAME};
	bench b;

	for (size_t i = 0; i < 2; i++) {
		start(&b);
		tell(&b, 100, first[i], 1);
		tell(&b, 100, first[i], 2);
		tell(&b, 100, first[i], 3);
		tell(&b, 900, FG_RECORD_SAMPLE, 2);
		switch_at(&b, 5100, FG_SWITCH_IN);
		finish(&b, 9000, "preempted=5000 ");
		assert_int_equal(b.waits.gaps, 0);
	}
}

TEST(many_short_waits_weigh_as_much_as_a_few_longer_ones)
{
	uint64_t time = 0, tick = FG_BLOCKED_STACKS_TICK, totals[2] = {0};
	bench b;

	start(&b);
	for (int wait = 0; wait < 10000; wait++) {
		const bool is_long = wait % 10 == 9;
		const uint64_t end = time + (is_long ? 900 : 100);

		switch_at(&b, time, FG_SWITCH_BLOCKED);
		for (; tick <= end * MICROSECONDS; tick += FG_BLOCKED_STACKS_TICK)
			look_at(&b, time, tick / MICROSECONDS, is_long ? "L" : "S");
		switch_at(&b, end, FG_SWITCH_IN);
		time = end;
	}
	fg_waits_finish(&b.waits, time * MICROSECONDS);
	for (const char *at = fg_buffer_text(&b.seen); *at; at = strchr(at, ' ') + 1)
		totals[*at == 'L'] += strtoull(at + 2, NULL, 10);
	assert_in_range(totals[0], 850000, 950000);
	assert_in_range(totals[1], 850000, 950000);
	fg_waits_free(&b.waits);
	fg_buffer_free(&b.seen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stack_fetched_during_a_later_wait_is_not_used),
		cmocka_unit_test(a_brief_wait_that_was_missed_goes_to_no_other_stack),
		cmocka_unit_test(the_kernels_sample_serves_its_own_wait_and_no_later_one),
		cmocka_unit_test(a_look_replaces_the_kernels_sample_only_to_complete_it),
		cmocka_unit_test(in_a_flood_a_sampled_wait_stands_for_those_that_were_skipped),
		cmocka_unit_test(a_wait_whose_end_was_lost_is_counted_and_not_guessed),
		cmocka_unit_test(
			a_wait_is_divided_at_the_delay_and_at_the_borders_of_the_whole_programs_region),
		cmocka_unit_test(the_wait_for_a_first_turn_counts_only_if_a_waking_ends_it),
		cmocka_unit_test(many_short_waits_weigh_as_much_as_a_few_longer_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
