#include "tests/unit/collapse/reading.h"

/* Strings 1 to 6: cpu, ns, main, alloc(int), inner, alloc. */
#define STRINGS "\x32\0\x32\3cpu\x32\2ns\x32\4main\x32\12alloc(int)\x32\5inner\x32\5alloc"
#define TYPE "\x0a\4\x08\1\x10\2"
#define FUNCTIONS "\x2a\4\x08\3\x10\5\x2a\4\x08\1\x10\3\x2a\4\x08\2\x10\4"
/* 9 is main, 5 is inner inlined in alloc, and 7 has no symbol. */
#define LOCATIONS "\x22\6\x08\x09\x22\2\x08\1\x22\12\x08\5\x22\2\x08\3\x22\2\x08\2\x22\2\x08\7"
#define TABLES STRINGS FUNCTIONS LOCATIONS TYPE
#define PACKED "\x12\10\x0a\3\7\5\x09\x12\1\4"
#define UNPACKED "\x12\10\x10\4\x08\7\x08\5\x08\x09"
#define WHOLE_STACK "main;alloc(int);inner;[unknown]"

static void assert_gives(fg_str bytes, const char *text)
{
	outcome got = read_bytes(bytes, (fg_read_options){0});

	assert_contains(got.status == FG_OK ? fg_buffer_text(&got.folded) : got.error.message,
			text);
	outcome_free(&got);
}

static void fields_come_in_any_order_packed_or_not(void **state)
{
	(void)state;
	assert_gives(FG_STR(TABLES PACKED), "unit=nanoseconds\n" WHOLE_STACK " 4\n");
	assert_gives(FG_STR(UNPACKED TABLES PACKED), "\n" WHOLE_STACK " 8\n");
}

static void drop_frames_takes_the_frame_and_its_callees_unless_kept(void **state)
{
	(void)state;
	assert_gives(FG_STR(TABLES PACKED "\x38\6"), "\nmain 4\n");
	assert_gives(FG_STR(TABLES PACKED "\x38\5"), "\nmain;alloc(int) 4\n");
	assert_gives(FG_STR(TABLES PACKED "\x38\6\x40\6"), "\n" WHOLE_STACK " 4\n");
	assert_gives(FG_STR(TABLES PACKED "\x38\3"), "\n" WHOLE_STACK " 4\n");
}

static void damage_is_named(void **state)
{
	(void)state;
	assert_gives(FG_STR(TABLES "\x12\4\x08\1\x10\1"), "lacks location 1");
	assert_gives(FG_STR(TABLES "\x12\2\x08\5"), "0 values for 1 sample type");
	assert_gives(FG_STR(TABLES "\x12\2\x0a\5"), "malformed pprof sample");
	assert_gives(FG_STR(TABLES FUNCTIONS), "two pprof functions have the id 1");
}

static void cut_profile_keeps_its_whole_samples(void **state)
{
	static const char bytes[] = TABLES PACKED PACKED;

	(void)state;
	assert_gives((fg_str){bytes, sizeof bytes - 3}, "\n" WHOLE_STACK " 4\n");
	assert_gives((fg_str){bytes, sizeof bytes - 3}, "cut=yes");
}

static void raw_text_has_spaces_in_names_and_locations_without_any(void **state)
{
	(void)state;
	assert_reads("PeriodType: cpu nanoseconds\nPeriod: 1\nSamples:\n"
		     "samples/count cpu/nanoseconds\n   2   20: 2 1\nLocations\n"
		     "  1: 0x1 M=1 <A as B>::f /my src/a.rs:3:9 s=1(_ZN1f)\n"
		     "        main m.rs:4 s=0\n  2: 0x2 M=1 \n"
		     "Mappings\n1: 0x0/0x9/0x0 /opt/my app 12ab [FN]\n",
		     "main;<A as B>::f;[my app] 2\n", NULL);
}

TEST(a_profile_without_samples_may_be_one_of_several)
{
	outcome got = read_bytes(FG_STR(TABLES), (fg_read_options){.accepts_empty = true});

	assert_int_equal(got.status, FG_OK);
	assert_contains(fg_buffer_text(&got.notes), "has no samples");
	outcome_free(&got);
	assert_gives(FG_STR(TABLES), "cpu is 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_come_in_any_order_packed_or_not),
		cmocka_unit_test(drop_frames_takes_the_frame_and_its_callees_unless_kept),
		cmocka_unit_test(damage_is_named),
		cmocka_unit_test(cut_profile_keeps_its_whole_samples),
		cmocka_unit_test(raw_text_has_spaces_in_names_and_locations_without_any),
		cmocka_unit_test(a_profile_without_samples_may_be_one_of_several),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
