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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
