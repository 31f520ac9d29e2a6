#include "tests/unit/collapse/reading.h"

#define SAMPLE_OF(event) "app  4100/4101    512.110007:       1000 " event ": \n"
#define SAMPLE SAMPLE_OF("cpu-clock")
#define PARSE "\t1a29 parse+0x10 (/bin/app)\n"
#define MAIN "\t185b main+0x2c (/bin/app)\n"
#define OPENING "# fg: recording=1 event=cpu-clock unit=nanoseconds\n"
#define CLOSING(fields) "# fg: end=recording " fields " unit=nanoseconds\n"
#define STATED(fields) "# fg: event=cpu-clock " fields " unit=nanoseconds\n"

#define EVERY_KIND                                                                                 \
	SAMPLE "\tffffffffc0001000 nf_hook+0x1 (/lib/modules/6.1/nf.ko.xz)\n"                      \
	       "\tffffffff81001000 do_read+0x1 ([kernel.kallsyms])\n"                              \
	       "\t7ffc00000a00 [unknown] ([vdso])\n"                                               \
	       "\t7f0000001000 script+0x1 (/tmp/perf-4100.map)\n"                                  \
	       "\t185b mix+0x2c (inlined)\n" MAIN "\n"

static void assert_frame(const fg_profile *profile, size_t node, fg_kind kind, const char *module)
{
	fg_frame_text text = fg_profile_frame_text(profile, profile->nodes[node].frame);

	assert_int_equal(text.kind, kind);
	assert_string_equal(text.module.data, module);
}

TEST(frames_have_kinds_and_modules_without_suffixes)
{
	outcome got = read_bytes(FG_STR(EVERY_KIND), (fg_read_options){0});

	assert_string_equal(fg_buffer_text(&got.folded),
			    "app;main;mix;script;[[vdso]];do_read;nf_hook 1000\n");
	assert_frame(got.profile, 1, FG_KIND_THREAD, "");
	assert_frame(got.profile, 2, FG_KIND_NATIVE, "app");
	assert_frame(got.profile, 3, FG_KIND_INLINED, "app");
	assert_frame(got.profile, 4, FG_KIND_JIT, "[jit]");
	assert_frame(got.profile, 5, FG_KIND_NATIVE, "[vdso]");
	assert_frame(got.profile, 6, FG_KIND_KERNEL, "[kernel.kallsyms]");
	outcome_free(&got);
}

TEST(flags_annotate_names)
{
	assert_reads_with((fg_read_options){.kernel = true, .pid = true}, EVERY_KIND,
			  "app-4100;main;mix;script;[[vdso]];do_read_[k];nf_hook_[k] 1000\n", NULL);
	assert_reads_with(
		(fg_read_options){.jit = true, .tid = true, .addrs = true}, EVERY_KIND,
		"app-4100/4101;main;mix;script_[j];[[vdso] <7ffc00000a00>];do_read;nf_hook 1000\n",
		NULL);
	assert_reads_with((fg_read_options){.tid = true}, "app 7 1.0: e:\n" MAIN,
			  "app-?/7;main 1\n", "-F +pid");
}

TEST(source_lines_split_a_function_only_when_asked)
{
	assert_reads_with((fg_read_options){.srcline = true},
			  SAMPLE PARSE "  p.c:1 (inlined)\n" MAIN "  app[185b]\n\n" SAMPLE PARSE
				       "  p.c:2\n" MAIN "  app[185b]\n\n",
			  "app;main:app;parse:p.c:1 1000\napp;main:app;parse:p.c:2 1000\n", NULL);
}

static void assert_unit(const char *text, const char *event, const char *unit)
{
	outcome got = read_bytes(fg_str_of(text), (fg_read_options){0});

	assert_string_equal(got.profile->measures[0].event, event);
	assert_string_equal(got.profile->measures[0].unit, unit);
	assert_int_equal(got.profile->measures[0].samples, 1);
	assert_false(got.profile->measures[0].stated);
	outcome_free(&got);
}

TEST(unit_follows_the_event)
{
	assert_unit(SAMPLE_OF("task-clock:ppp") MAIN, "task-clock:ppp", "nanoseconds");
	assert_unit(SAMPLE_OF("cpu_atom/cycles/P") MAIN, "cycles", "cycles");
	assert_unit(SAMPLE_OF("cache-misses:u") MAIN, "cache-misses:u", "cache-misses");
	assert_unit(SAMPLE_OF("sched:sched_switch") MAIN, "sched:sched_switch", "events");
	assert_unit("app  4100   512.110007: cpu-clock: \n" MAIN, "cpu-clock", "samples");
}

TEST(one_event_is_counted_and_the_others_are_named)
{
	static const char text[] = SAMPLE_OF("cycles:u") MAIN "\n" SAMPLE_OF("faults") PARSE
		"\n" SAMPLE_OF("cycles:k") PARSE MAIN "\n";

	assert_reads(text, "app;main 1000\napp;main;parse 1000\n", "left out faults (1 sample)");
	assert_reads_with((fg_read_options){.event_filter = "cycles:k"}, text,
			  "app;main;parse 1000\n", NULL);
	assert_refused_with((fg_read_options){.event_filter = "cycle"}, text,
			    "no sample is of the event cycle; found cycles:u (1 sample), faults");
}

/* One recording can hold both, and their sum would count each fault twice. */
TEST(event_with_terms_is_not_the_event_without_them)
{
	static const char text[] =
		SAMPLE_OF("faults/period=1/") MAIN "\n" SAMPLE_OF("faults") PARSE "\n";

	assert_reads_with((fg_read_options){.event_filter = "faults"}, text, "app;parse 1000\n",
			  NULL);
	assert_reads_with((fg_read_options){.event_filter = "faults/period=1/"}, text,
			  "app;main 1000\n", NULL);
}

TEST(period_that_cannot_be_is_refused)
{
	assert_refused("app 1 1.0: -5 e:\n" MAIN, "line 1: a weight cannot be negative");
	assert_refused("app 1 1.0: 18446744073709551616 e:\n" MAIN, "line 1: the weight passes");
}

TEST(unreadable_line_is_counted_each_time_and_costs_no_sample)
{
#define FLAWED SAMPLE PARSE "\tno frame\n" MAIN "\n"
	assert_reads(FLAWED FLAWED FLAWED, "app;main;parse 3000\n",
		     "skipped 3 unreadable lines; the first is line 3");
}

TEST(line_numbers_hold_after_callers_that_were_passed_over)
{
#define WHOLE SAMPLE PARSE MAIN MAIN "\n"
	assert_reads(WHOLE WHOLE WHOLE WHOLE "Warning: something\n", "app;main;main;parse 4000\n",
		     "line 21: expected a sample or a frame");
}

TEST(frames_without_their_first_line_join_no_sample)
{
	assert_reads(MAIN "\n" SAMPLE "\ngarbled\n" PARSE MAIN "\n" SAMPLE MAIN,
		     "app 1000\napp;main 1000\n", "skipped 4 unreadable lines");
}

TEST(input_that_ends_within_a_line_gives_a_truncated_stack)
{
	assert_reads(SAMPLE PARSE "\t185b ma", "app;[truncated];parse 1000\n", "middle of a line");
	assert_reads(SAMPLE MAIN "\napp  4100/4101    512.110007:       10", "app;main 1000\n",
		     "middle of a line");
}

TEST(lost_records_are_reported)
{
	assert_reads(SAMPLE MAIN "\napp  4100   512.2: PERF_RECORD_LOST lost 7\n",
		     "app;main 1000\n", "perf lost 7 records");
}

TEST(lines_that_never_repeat_are_all_counted)
{
	fg_buffer text = {0};

	for (unsigned i = 0; i < 200000; i++)
		fg_buffer_printf(&text,
				 SAMPLE "\t%x f%u+0x1 (/bin/app)\n\t%x g (inlined)\n" MAIN "\n", i,
				 i % 2, i);
	assert_reads(fg_buffer_text(&text), "app;main;g;f0 100000000\napp;main;g;f1 100000000\n",
		     NULL);
	fg_buffer_free(&text);
}

TEST(recording_states_its_measure_and_suffixes_its_kinds)
{
	assert_reads(OPENING EVERY_KIND CLOSING("samples=1 lost=2 unsampled=3"),
		     STATED("samples=1 lost=2 unsampled=3") "app;main;mix_[i];script_[j];[[vdso]];"
							    "do_read_[k];nf_hook_[k] 1000\n",
		     NULL);
}

TEST(recording_keeps_its_own_placeholders)
{
	assert_reads(OPENING SAMPLE
		     "\t1a29 [app+0x1a00] (/bin/app)\n\t0 [truncated] ([unknown])\n\n" CLOSING(
			     "samples=1"),
		     STATED("samples=1") "app;[truncated];[app+0x1a00] 1000\n", NULL);
}

TEST(recording_cut_anywhere_passes_no_partial_stack_as_whole)
{
	const fg_str whole = FG_STR(OPENING WHOLE WHOLE CLOSING("samples=2 lost=10"));

	for (size_t length = strlen(OPENING WHOLE); length < whole.len - strlen("nanoseconds\n");
	     length++) {
		outcome got = read_bytes(fg_str_slice(whole, 0, length), (fg_read_options){0});
		fg_str rest = fg_buffer_str(&got.folded), line;

		assert_true(got.profile->measures[0].cut);
		assert_contains(fg_buffer_text(&got.notes), "cut short");
		while (fg_str_next_field(&rest, '\n', &line))
			assert_true(fg_measure_is_comment(line) ||
				    fg_str_starts_with(line, FG_STR("app;[truncated]")) ||
				    fg_str_starts_with(line, FG_STR("app;main;main;parse ")));
		outcome_free(&got);
	}
}

TEST(recordings_may_be_joined_even_after_a_cut)
{
#define RECORDING OPENING SAMPLE MAIN "\n" CLOSING("samples=1 lost=1")
	assert_reads(RECORDING RECORDING, STATED("samples=2 lost=2") "app;main 2000\n", NULL);
	assert_reads(
		OPENING SAMPLE PARSE "\t185b ma" RECORDING,
		STATED("samples=2 lost=1 cut=yes") "app;[truncated];parse 1000\napp;main 1000\n",
		"cut short after 1 sample");
	assert_refused(RECORDING "# fg: recording=1 event=cycles unit=cycles\n",
		       "the units differ");
}

TEST(recording_that_does_not_add_up_says_so)
{
	assert_reads(OPENING SAMPLE MAIN "\n" CLOSING("samples=2"),
		     STATED("samples=1 lost=1") "app;main 1000\n",
		     "says that it has 2 samples, but 1");
	assert_refused(OPENING CLOSING("samples=0"), "the recording has no samples");
	assert_refused(OPENING, "cut short before its first sample");
	assert_refused("# fg: recording=2 unit=cycles\n", "format version \"2\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(frames_have_kinds_and_modules_without_suffixes),
		cmocka_unit_test(flags_annotate_names),
		cmocka_unit_test(source_lines_split_a_function_only_when_asked),
		cmocka_unit_test(unit_follows_the_event),
		cmocka_unit_test(one_event_is_counted_and_the_others_are_named),
		cmocka_unit_test(event_with_terms_is_not_the_event_without_them),
		cmocka_unit_test(period_that_cannot_be_is_refused),
		cmocka_unit_test(unreadable_line_is_counted_each_time_and_costs_no_sample),
		cmocka_unit_test(line_numbers_hold_after_callers_that_were_passed_over),
		cmocka_unit_test(frames_without_their_first_line_join_no_sample),
		cmocka_unit_test(input_that_ends_within_a_line_gives_a_truncated_stack),
		cmocka_unit_test(lost_records_are_reported),
		cmocka_unit_test(lines_that_never_repeat_are_all_counted),
		cmocka_unit_test(recording_states_its_measure_and_suffixes_its_kinds),
		cmocka_unit_test(recording_keeps_its_own_placeholders),
		cmocka_unit_test(recording_cut_anywhere_passes_no_partial_stack_as_whole),
		cmocka_unit_test(recordings_may_be_joined_even_after_a_cut),
		cmocka_unit_test(recording_that_does_not_add_up_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
