#include "record/regions/channel.h"

#include <fcntl.h>
#include <fg/region.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "lib/base/clock.h"
#include "tests/unit/support/unit.h"

typedef struct bench {
	fg_region_channel channel;
	fg_buffer seen;
	fg_region_event last;
	atomic_int tid, steps;
} bench;

static void collect(void *context, const fg_region_event *event)
{
	bench *b = context;

	b->last = *event;
	fg_buffer_add(&b->seen, event->begins ? event->name : FG_STR("end"));
	if (event->waits)
		fg_buffer_printf(&b->seen, "@%d", atomic_load(&b->steps));
	fg_buffer_add_char(&b->seen, '|');
}

static void start(bench *b, bool exact)
{
	fg_error error;

	*b = (bench){0};
	assert_int_equal(fg_region_channel_open(&b->channel, exact, &error), FG_OK);
}

static void finish(bench *b, const char *expected)
{
	fg_region_channel_close(&b->channel);
	assert_string_equal(fg_buffer_text(&b->seen), expected);
	fg_buffer_free(&b->seen);
}

static void pipe_in(bench *b, const char *text)
{
	const int fd = open(b->channel.path, O_WRONLY);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
	fg_region_channel_read(&b->channel, collect, b);
}

TEST(fields_come_first_so_that_a_name_can_be_anything)
{
	fg_region_event event;

	assert_true(fg_region_line_parse(FG_STR("tid=7 new=x time=9 begin tid=8 end\r"), &event));
	assert_true(event.begins && event.tid == 7 && event.time == 9 && event.pid == 0);
	assert_true(fg_str_equal(event.name, FG_STR("tid=8 end")));
	assert_true(fg_region_line_parse(FG_STR("begin"), &event));
	assert_true(fg_str_equal(event.name, FG_STR("unnamed")));
}

TEST(malformed_lines_are_refused)
{
	static const char *const lines[] = {
		"",
		"tid=1",
		"end now",
		"beginx",
		"tid= end",
		"tid=-1 end",
		"tid=4294967297 end",
		"time=18446744073709551616 end",
		"tid=0 end",
	};
	fg_region_event event;

	for (size_t i = 0; i < FG_COUNT_OF(lines); i++)
		assert_false(fg_region_line_parse(fg_str_of(lines[i]), &event));
}

TEST(a_piped_line_may_come_in_pieces_and_an_endless_one_costs_no_other)
{
	char endless[5 * PIPE_BUF] = "";
	bench b;

	start(&b, false);
	pipe_in(&b, "begin ha");
	pipe_in(&b, "lves\n");
	memset(endless, 'x', sizeof endless - 1);
	pipe_in(&b, endless);
	pipe_in(&b, "\nend\n");
	assert_int_equal(b.channel.unreadable, 1);
	finish(&b, "halves|end|");
}

TEST(a_time_from_another_clock_gives_way_to_the_time_of_arrival)
{
	const uint64_t before = fg_clock_now();
	bench b;

	start(&b, false);
	pipe_in(&b, "time=1 end\n");
	assert_in_range(b.last.time, before, fg_clock_now());
	pipe_in(&b, "time=18000000000000000000 end\n");
	assert_in_range(b.last.time, before, fg_clock_now());
	finish(&b, "end|end|");
}

static void *mark_a_region(void *context)
{
	bench *b = context;

	atomic_store(&b->tid, gettid());
	fg_region_begin("work");
	atomic_store(&b->steps, 1);
	fg_region_end();
	atomic_store(&b->steps, 2);
	return NULL;
}

TEST(an_exact_channel_holds_the_sender_until_the_sink_returns)
{
	pthread_t sender;
	bench b;

	start(&b, true);
	assert_int_equal(pthread_create(&sender, NULL, mark_a_region, &b), 0);
	while (atomic_load(&b.steps) < 2) {
		poll(&(struct pollfd){b.channel.fd, POLLIN, 0}, 1, 10);
		fg_region_channel_read(&b.channel, collect, &b);
	}
	pthread_join(sender, NULL);
	assert_int_equal(b.last.tid, atomic_load(&b.tid));
	assert_int_equal(b.last.pid, getpid());
	finish(&b, "work@0|end@1|");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_come_first_so_that_a_name_can_be_anything),
		cmocka_unit_test(malformed_lines_are_refused),
		cmocka_unit_test(a_piped_line_may_come_in_pieces_and_an_endless_one_costs_no_other),
		cmocka_unit_test(a_time_from_another_clock_gives_way_to_the_time_of_arrival),
		cmocka_unit_test(an_exact_channel_holds_the_sender_until_the_sink_returns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
