#include "collapse/formats/perf_script/header_memory.h"

#include <stdio.h>

#include "lib/base/array.h"
#include "lib/base/buffer.h"
#include "tests/unit/support/unit.h"

/* `expected` is COMM|PID|TID|PERIOD|EVENT|FRAME. */
static void assert_fields(fg_perf_header header, const char *expected)
{
	const fg_str fields[] = {header.comm, header.pid, header.tid, header.period, header.event};
	fg_buffer got = {0};

	for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
		fg_buffer_add(&got, fields[i]);
		fg_buffer_add_char(&got, '|');
	}
	fg_buffer_add(&got, header.frame);
	assert_string_equal(fg_buffer_text(&got), expected);
	fg_buffer_free(&got);
}

static void assert_parses(const char *line, const char *expected)
{
	assert_fields(fg_perf_header_parse(fg_str_of(line)), expected);
}

TEST(every_field_at_once)
{
	assert_parses("a b  4100/4101  [001] U     2020-01-01 10:00:00.123456   512.110007123:     "
		      "  1000 "
		      "cycles:u: ",
		      "a b|4100|4101|1000|cycles:u|");
	assert_parses(":-1    -1 [000]   512.110007: sched:sched_switch: next: 1.5: x",
		      ":-1||-1||sched:sched_switch|");
}

TEST(padding_tells_numbers_apart)
{
	assert_parses("worker 3  4100 cycles: ", "worker 3||4100||cycles|");
	assert_parses("worker 3       4100 cycles: ", "worker 3|||4100|cycles|");
	assert_parses("worker 3 cycles: ", "worker 3||||cycles|");
	assert_parses("2048   512.110007: cycles: ", "2048||||cycles|");
	assert_parses(" 2048   512.110007: cycles: ", "||2048||cycles|");
	assert_parses("app  4100   512.110007:            401139 spin", "app||4100|||401139 spin");
}

TEST(without_padding_the_last_number_is_the_id)
{
	assert_parses("worker 3 41 512.110007: 1000 cycles:", "worker 3||41|1000|cycles|");
	assert_parses("swapper 0 [000] 512.110007: cycles: ", "swapper||0||cycles|");
	assert_parses("app 41/42 1000 cycles:", "app|41|42|1000|cycles|");
}

TEST(colon_in_a_name_is_no_event)
{
	assert_parses("tmux: server  4100 cycles: ", "tmux: server||4100||cycles|");
	assert_parses("tmux: server  4100 ", "tmux: server||4100|||");
}

TEST(name_may_look_like_any_field)
{
	static const char *const names[] = {
		"TLS 1.3: read", "1.3:",
		"v 1.3:",	 "a 12 1.3: b:",
		"1.000000: e:",	 "a:b: c",
		"[001]",	 "a 1/2 [3] 4.5:",
		"12345 e: f",	 "x 1.5: 10 e: \xef\xbf\xbd\xef\xbf\xbd"};
	static const char *const forms[] = {
		"  4100/4101    512.110007:       1000 cycles: ",
		"  4100/4101  [001]   512.110007:       1000 cycles: ",
		" 4100/4101 [001] 512.110007: 1000 cycles: ",
	};
	char line[128], expected[128];

	for (size_t i = 0; i < FG_COUNT_OF(names); i++) {
		snprintf(expected, sizeof expected, "%s|4100|4101|1000|cycles|", names[i]);
		for (size_t j = 0; j < FG_COUNT_OF(forms); j++) {
			snprintf(line, sizeof line, "%*s%s", j == 1 ? 16 : 0, names[i], forms[j]);
			assert_parses(line, expected);
		}
	}
	assert_parses("TLS 1.3: read  4101       1000 cycles: ",
		      "TLS 1.3: read||4101|1000|cycles|");
	assert_parses("a:b: c  4101 cycles: ", "a:b: c||4101||cycles|");
}

TEST(long_numbers_of_a_recording_are_no_padding)
{
	assert_parses("app 7/7 [001] 12345.110007: 1000000000 cpu-clock: ",
		      "app|7|7|1000000000|cpu-clock|");
}

TEST(sampled_frame_is_found_among_other_fields)
{
	assert_parses("              dd  ffffffff81200a10 read_zero",
		      "dd|||||ffffffff81200a10 read_zero");
	assert_parses("app  4100 U                    0           401139 f",
		      "app||4100|||401139 f");
	assert_parses("app 1 1.0: faults:           404040", "app||1||faults|");
	assert_parses("app 1 1.0: e:            401139 f (/a) ABI:2 AX:0x1",
		      "app||1||e|401139 f (/a)");
	assert_parses("app 1 1.0: s:brk: brk: 0x0     7f0000001000 brk (/c)",
		      "app||1||s:brk|7f0000001000 brk (/c)");
}

TEST(line_is_recalled_only_if_just_its_numbers_changed)
{
	const fg_str first = FG_STR("pool 1  4100   512.110007:       1000 l1: ");
	const fg_perf_header header = fg_perf_header_parse(first);
	fg_perf_header_memory memory = {0};

	fg_perf_header_remember(&memory, &header, first);
	assert_true(fg_perf_header_recall(&memory,
					  FG_STR("pool 1  4207   513.000001:       2345 l1: ")));
	assert_fields(memory.header, "pool 1||4207|2345|l1|");
	assert_false(fg_perf_header_recall(&memory,
					   FG_STR("pool 2  4100   512.110007:       1000 l1: ")));
	assert_false(fg_perf_header_recall(&memory,
					   FG_STR("pool 1  4100   512.110007:      21000 l1: ")));
	assert_false(fg_perf_header_recall(&memory,
					   FG_STR("pool 1  4100   512.110007:       1000 l2: ")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_at_once),
		cmocka_unit_test(padding_tells_numbers_apart),
		cmocka_unit_test(without_padding_the_last_number_is_the_id),
		cmocka_unit_test(colon_in_a_name_is_no_event),
		cmocka_unit_test(name_may_look_like_any_field),
		cmocka_unit_test(long_numbers_of_a_recording_are_no_padding),
		cmocka_unit_test(sampled_frame_is_found_among_other_fields),
		cmocka_unit_test(line_is_recalled_only_if_just_its_numbers_changed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
