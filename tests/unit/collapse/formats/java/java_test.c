#include <stdio.h>

#include "collapse/formats/java/jfr_chunk.h"
#include "tests/unit/collapse/reading.h"

#define DUMP                                                                                       \
	"Full thread dump VM:\n\n\"pool-1\" #1 prio=5\n java.lang.Thread.State: RUNNABLE\n"        \
	"\tat A.run(A.java:1)\n\n\"stuck\" #2 prio=5\n java.lang.Thread.State: BLOCKED\n"          \
	"\tat B.lock(B.java:2)\n\nFound one Java-level deadlock:\n\"stuck\":\n\tat "               \
	"B.lock(B.java:2)\n"

static fg_jfr_cursor cursor_on(fg_str bytes, bool compressed)
{
	const unsigned char *at = (const unsigned char *)bytes.data;

	return (fg_jfr_cursor){at, at + bytes.len, compressed, false};
}

TEST(waiting_threads_count_only_with_idle_and_only_once)
{
	assert_reads(DUMP, "pool;A.run 1\n", "waiting threads");
	assert_reads_with((fg_read_options){.idle = true}, DUMP, "pool;A.run 1\nstuck;B.lock 1\n",
			  NULL);
}

TEST(a_dump_without_states_is_judged_by_its_leaves)
{
	assert_reads("#1 \"main\"\n  app//A$$Lambda/0x01.run(Unknown Source)\n\n"
		     "#2 \"\" virtual\n  java.base/java.lang.VirtualThread.park(V.java:1)\n",
		     "main;A$$Lambda/0x01.run 1\n", "waiting threads");
}

TEST(a_cut_thread_is_marked)
{
	assert_reads("\"main\" #1 prio=5\n\tat A.run(A.java:1)\n\tat A.ma",
		     "main;[truncated];A.run 1\n", "middle of a thread");
}

TEST(integers_are_plain_or_compressed)
{
	fg_jfr_cursor plain = cursor_on(FG_STR("\0\0\1\2"), false);
	fg_jfr_cursor packed = cursor_on(FG_STR("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x80"), true);

	assert_int_equal(fg_jfr_take_number(&plain, 4), 258);
	assert_int_equal(fg_jfr_take_number(&packed, 8), UINT64_MAX);
	assert_false(packed.failed);
	fg_jfr_take_number(&packed, 8);
	assert_true(packed.failed);
}

TEST(every_string_encoding_becomes_utf8)
{
	fg_jfr_cursor cursor =
		cursor_on(FG_STR("\0\1\5\1\xe9\4\1\xe9\1\3\6\xed\xa0\xbd\xed\xb8\x80\2\7"), true);
	fg_buffer text = {0};

	for (int i = 0; i < 5; i++)
		assert_int_equal(fg_jfr_take_string(&cursor, &text), 0);
	assert_int_equal(fg_jfr_take_string(&cursor, &text), 7);
	assert_string_equal(fg_buffer_text(&text), "\xc3\xa9\xc3\xa9\xf0\x9f\x98\x80");
	fg_buffer_free(&text);
}

TEST(an_unknown_jfr_version_is_refused)
{
	static const char header[68] = "FLR\0\0\x09";
	outcome got = read_bytes((fg_str){header, sizeof header}, (fg_read_options){0});

	assert_int_equal(got.status, FG_BAD_INPUT);
	assert_contains(got.error.message, "byte 0: JFR version 9");
	outcome_free(&got);
}

TEST(a_thread_may_lack_its_name)
{
	assert_reads_with(
		(fg_read_options){.idle = true, .strict = true},
		"Full thread dump VM:\n\nos_prio=0 cpu=1ms runnable\n\"GC\" os_prio=0\n\n",
		"GC 1\n[unknown] 1\n", NULL);
}

TEST(a_state_is_read_wherever_a_library_puts_it)
{
	static const char *const forms[][2] = {
		{"\"a\" id=1 state=RUNNABLE\n", "\"b\" id=2 state=BLOCKED\n owned by a id=1\n"},
		{"a id=1 state=RUNNABLE\n", "b id=2 state=TIMED_WAITING\n"},
		{"\"a\" id=1 state=runnable\n", "\"b\" id=2 state=waiting\n"},
		{"\"a\" prio=5 Id=1 RUNNABLE (in native)\n",
		 "\"b\" Id=2 BLOCKED on L@1 owned by \"a RUNNABLE\" Id=1\n"},
		{"\"a\" - Thread t@1\n java.lang.Thread.State: RUNNABLE\n",
		 "\"b\" - Thread t@2\n java.lang.Thread.State: WAITING\n"},
	};

	for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
		char text[256];

		(void)snprintf(text, sizeof text, "%s\tat A.f(A.java:1)\n\n%s\tat B.g(B.java:1)\n",
			       forms[i][0], forms[i][1]);
		assert_reads_with((fg_read_options){.strict = true}, text, "a;A.f 1\n",
				  "waiting threads");
		assert_reads_with((fg_read_options){.idle = true}, text, "a;A.f 1\nb;B.g 1\n",
				  NULL);
	}
}

TEST(the_debuggers_dumps_are_read)
{
	assert_reads_with(
		(fg_read_options){.strict = true},
		"Attaching to process ID 1, please wait...\nThread 2: (state = IN_JAVA)\n"
		" - A.f(int, long) @bci=4, line=12 (Compiled frame; information may be imprecise)\n"
		" - A.run() @bci=1 (Interpreted frame)\n\nThread 3: (state = BLOCKED)\n"
		" - B.run() @bci=1 (Interpreted frame)\n",
		"Thread;A.run;A.f 1\n", "waiting threads");
}

TEST(a_stack_that_thread_info_shortened_is_truncated)
{
	assert_reads("\"a\" Id=1 RUNNABLE\n\tat A.f(A.java:1)\n\t...\n\n", "a;[truncated];A.f 1\n",
		     NULL);
}

#define ONE_THREAD "Full thread dump VM:\n\n\"a\" #1 prio=5\n\tat A.f(A.java:1)\n"

static void assert_cut(const char *text, const char *stack, const char *note)
{
	outcome got = read_bytes(fg_str_of(text), (fg_read_options){0});

	assert_contains(fg_buffer_text(&got.folded), stack);
	assert_noted(&got, note);
	outcome_free(&got);
}

TEST(a_dump_is_cut_only_if_its_form_shows_it)
{
	assert_reads(ONE_THREAD "\tat A.main(A.java:2)", "a;A.main;A.f 1\n", NULL);
	assert_reads(ONE_THREAD "\tat A.main(A.java:2)\r\n", "a;A.main;A.f 1\n", NULL);
	assert_reads(ONE_THREAD "   Locked ownable synchronizers:\n\t- None", "a;A.f 1\n", NULL);
	assert_cut(ONE_THREAD, "a;[truncated];A.f 1\n", "middle of a thread");
	assert_cut("Threads class SMR info:\n" ONE_THREAD "\n", "a;A.f 1\n", "middle of a dump");
	assert_cut("Threads class SMR info:\n" ONE_THREAD ONE_THREAD "\nJNI global refs: 1\n",
		   "a;[truncated];A.f 1\n", "another one follows");
	assert_reads(ONE_THREAD "\nJNI global refs: 1\nFull thread dump VM:\n\n"
				"\"b\" - Thread t@3\n\tat B.main(B.java:2)\n\n",
		     "a;A.f 1\nb;B.main 1\n", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waiting_threads_count_only_with_idle_and_only_once),
		cmocka_unit_test(a_dump_without_states_is_judged_by_its_leaves),
		cmocka_unit_test(a_cut_thread_is_marked),
		cmocka_unit_test(integers_are_plain_or_compressed),
		cmocka_unit_test(every_string_encoding_becomes_utf8),
		cmocka_unit_test(an_unknown_jfr_version_is_refused),
		cmocka_unit_test(a_thread_may_lack_its_name),
		cmocka_unit_test(a_state_is_read_wherever_a_library_puts_it),
		cmocka_unit_test(the_debuggers_dumps_are_read),
		cmocka_unit_test(a_stack_that_thread_info_shortened_is_truncated),
		cmocka_unit_test(a_dump_is_cut_only_if_its_form_shows_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
