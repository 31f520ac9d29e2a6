/* Several threads must give what one gives, wherever the parts happen to start. */
#include "lib/base/array.h"
#include "tests/unit/collapse/reading.h"

#define OPENING "# fg: recording=1 event=cpu-clock unit=nanoseconds"
#define CLOSING "# fg: end=recording samples=40 unit=nanoseconds\n"

enum {
	SAMPLE_COUNT = 40
};

static const char *const oddities[] = {
	"",
	"what is this\n",
	"\tnot a frame\n",
	"\t10 stray (/bin/app)\n",
	"  app.c:12\n",
	"# a comment\n",
	"app 7 1.5: 3 faults:\n\t10 other_event (/bin/app)\n\n",
	"app 7 1.5: 3 cycles:u:\n\t10 other_modifier (/bin/app)\n\n",
	"app 7 1.5: cycles:\n\t10 no_period (/bin/app)\n\n",
	"app 7 1.5: 3 cycles:\n\n",
	"app 7 1.5: 3 cycles: 10 no_chain (/bin/app)\n",
	"app 7 1.5: 3 cycles:\r\n\t10 no_blank_line (/bin/app)\r\n",
	"app 7 1.5: 3 cycles:\n\t10 inner (inlined)\n\t10 outer (/bin/app)\n\n",
	"app 7 1.5: PERF_RECORD_LOST lost 5\n",
	"app 9 1.5: 3 cycles:\n\t300000002 (cookie) ([unknown])\n\n",
	("app 9 1.5: 3 cycles:\n\t10 waits (/bin/app)\n\t300000002 (cookie) ([unknown])\n\n"
	 "app 7 1.5: 3 cycles:\n\t10 a_sample_between_the_two_with_a_long_name (/bin/app)\n\n"
	 "app 7 1.5: 3 cycles:\n\t10 a_sample_between_the_two_with_a_long_name (/bin/app)\n\n"
	 "app 9 1.5: DEFERRED CALLCHAIN [cookie: 300000002]\n\t30 main (/bin/app)\n\n"),
	"app 7 1.5: 18446744073709551515 cycles:\n\t10 nearly_all (/bin/app)\n\n",
	"app 7 1.5: 99999999999999999999 cycles:\n\t10 too_heavy (/bin/app)\n\n",
	(OPENING "\n"),
	(OPENING " offsets=yes lines=yes\n"),
	("\t10 cut_sh" OPENING "\n"),
	"# fg: recording=2\n",
	CLOSING,
};

static void write_samples(fg_buffer *text, const char *oddity, int place)
{
	for (int i = 0; i < SAMPLE_COUNT; i++) {
		fg_buffer_add_text(text, i == place ? oddity : "");
		fg_buffer_printf(
			text,
			"app%d %d 1.%06d: %d cycles:\n\t%x leaf%d+0x%x (/bin/app)\n"
			"\tffffffff8100 call%d ([kernel.kallsyms])\n\t30 main (/bin/app)\n\n",
			i / 16, 7 + i % 2, i, 1 + i % 9, 16 + i, i * 7 % 11, i, i % 3);
	}
}

static void assert_threads_agree(fg_str text, fg_read_options options)
{
	options.threads = 1;
	outcome one = read_bytes(text, options);

	options.part_bytes = 150;
	for (options.threads = 2; options.threads < 12; options.threads += 9) {
		outcome many = read_bytes(text, options);

		assert_same_outcome(&one, &many);
		outcome_free(&many);
	}
	outcome_free(&one);
}

static void try_oddities(const char *before, const char *after, fg_read_options options)
{
	fg_buffer text = {0};

	for (size_t i = 0; i < FG_COUNT_OF(oddities); i++) {
		for (int place = 0; place < SAMPLE_COUNT; place += 7) {
			text.len = 0;
			fg_buffer_add_text(&text, before);
			write_samples(&text, oddities[i], place);
			fg_buffer_add_text(&text, after);
			assert_threads_agree(fg_buffer_str(&text), options);
		}
	}
	fg_buffer_free(&text);
}

static void odd_lines_anywhere_mean_the_same(void **state)
{
	(void)state;
	try_oddities("", "", (fg_read_options){0});
	try_oddities(OPENING "\n", CLOSING, (fg_read_options){0});
}

static void options_mean_the_same(void **state)
{
	(void)state;
	try_oddities("", "", (fg_read_options){.strict = true, .tid = true, .srcline = true});
	try_oddities("", "", (fg_read_options){.event_filter = "faults"});
	try_oddities("", "", (fg_read_options){.keep_order = true});
}

static void a_cut_at_any_byte_of_a_sample_means_the_same(void **state)
{
	fg_buffer text = {0};

	(void)state;
	write_samples(&text, "", 0);
	for (size_t lost = 0; lost < 130; lost++)
		assert_threads_agree((fg_str){text.data, text.len - lost}, (fg_read_options){0});
	fg_buffer_free(&text);
}

/* Long enough for the line cache to give up, and with one line too long for its stand-in. */
static void addresses_that_never_repeat_lose_nothing(void **state)
{
	fg_buffer text = {0};

	(void)state;
	for (int i = 0; i < 6000; i++)
		fg_buffer_printf(&text,
				 "app 7 1.5: 1 cycles:\n\t%x leaf%d (inlined)\n"
				 "\t%x %*s (/lib/%d.so)\n\n",
				 i, i % 2, i, i == 5990 ? 70000 : 4000, "main", i % 3);
	assert_reads_with((fg_read_options){.threads = 1}, fg_buffer_text(&text),
			  "app;main;leaf0 3000\napp;main;leaf1 3000\n", NULL);
	fg_buffer_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(odd_lines_anywhere_mean_the_same),
		cmocka_unit_test(addresses_that_never_repeat_lose_nothing),
		cmocka_unit_test(options_mean_the_same),
		cmocka_unit_test(a_cut_at_any_byte_of_a_sample_means_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
