#include <linux/perf_event.h>
#include <zstd.h>

#include "tests/unit/collapse/reading.h"

#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))
#define WORDS(...)                                                                                 \
	(fg_str)                                                                                   \
	{                                                                                          \
		(const char *)(uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})         \
	}
#define BASIC (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
#define KERNEL_ADDRESS UINT64_C(0xffffffff81000100)

enum {
	ATTR = 64,
	ROUND = 68,
	COMPRESSED = 81,
	COMPRESSED2 = 83
};

static void add(fg_buffer *out, uint32_t type, uint16_t misc, fg_str body)
{
	const struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + body.len)};

	fg_buffer_add(out, (fg_str){(const char *)&header, sizeof header});
	fg_buffer_add(out, body);
}

static fg_buffer start_pipe(struct perf_event_attr attr)
{
	fg_buffer out = {0};

	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = sizeof attr;
	attr.sample_id_all = 1;
	fg_buffer_add_text(&out, "PERFILE2");
	fg_buffer_add(&out, WORDS(16));
	add(&out, ATTR, 0, (fg_str){(const char *)&attr, sizeof attr});
	return out;
}

static void add_name(fg_buffer *out, char letter, uint64_t time)
{
	add(out, PERF_RECORD_COMM, 0, WORDS(PAIR(7, 7), (uint64_t)letter, PAIR(7, 7), time));
}

static void add_sample(fg_buffer *out, uint64_t time, uint64_t period)
{
	add(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
	    WORDS(0x1000, PAIR(7, 7), time, period));
}

/* `part` is in the folded text, or NULL if `note` is an error. */
static void assert_gives(fg_buffer *data, const char *part, const char *note)
{
	outcome got = read_bytes(fg_buffer_str(data), (fg_read_options){0});

	if (part) {
		assert_contains(fg_buffer_text(&got.folded), part);
		assert_noted(&got, note);
	} else {
		assert_contains(got.error.message, note);
	}
	outcome_free(&got);
	fg_buffer_free(data);
}

static void records_are_put_in_order_across_rounds(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

	(void)state;
	add_name(&data, 'a', 0);
	add_sample(&data, 30, 5);
	add(&data, ROUND, 0, FG_STR(""));
	add_name(&data, 'b', 20);
	add_sample(&data, 10, 3);
	add(&data, ROUND, 0, FG_STR(""));
	assert_gives(&data, "\na;[unknown] 3\nb;[unknown] 5\n", NULL);
}

static void a_process_that_was_already_running_lacks_its_parents_mappings(void **state)
{
	(void)state;
	for (int made_up = 0; made_up < 2; made_up++) {
		fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

		add(&data, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
		    WORDS(PAIR(6, 6), 0x1000, 0x1000, 0, '/' | 'p' << 8, PAIR(6, 6), 0));
		add(&data, PERF_RECORD_FORK, made_up ? PERF_RECORD_MISC_FORK_EXEC : 0,
		    WORDS(PAIR(7, 6), PAIR(7, 6), 0, PAIR(7, 7), 0));
		add_name(&data, 'a', 0);
		add_sample(&data, 1, 3);
		assert_gives(&data, made_up ? "\na;[unknown] 3\n" : "\na;[p] 3\n",
			     made_up ? NULL : "is missing");
	}
}

static void a_whole_system_has_idle_and_unnamed_threads(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

	(void)state;
	add(&data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, WORDS(KERNEL_ADDRESS, 0, 1, 9));
	add_sample(&data, 2, 4);
	assert_gives(&data, "\n:7;[unknown] 4\nswapper;[[kernel.kallsyms]] 9\n",
		     "kernel functions have no names");
}

static void fields_before_the_chain_are_passed_over_and_its_limit_is_marked(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){
		.sample_type = BASIC | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ADDR |
			       PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_READ |
			       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK,
		.sample_max_stack = 2});

	(void)state;
	add(&data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
	    WORDS(1, 0x1000, PAIR(7, 7), 1, 0, 0, 0, 6, 99, 3, PERF_CONTEXT_USER, 0x1000, 0x2000,
		  12, 0, 1, 0, 0, 0));
	assert_gives(&data, "\n:7;[truncated];[unknown];[unknown] 6\n", NULL);
}

static void a_record_may_be_split_between_compressed_ones(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC}), plain = {0};
	uint64_t second[16] = {0};
	char first[128];

	(void)state;
	add_sample(&plain, 1, 3);
	add_sample(&plain, 2, 4);
	add(&data, COMPRESSED, 0,
	    (fg_str){first, ZSTD_compress(first, sizeof first, plain.data, 51, 1)});
	second[0] = ZSTD_compress(second + 1, 120, plain.data + 51, plain.len - 51, 1);
	add(&data, COMPRESSED2, 0, (fg_str){(const char *)second, sizeof second});
	fg_buffer_free(&plain);
	assert_gives(&data, "\n:7;[unknown] 7\n", NULL);
}

static void losses_that_perf_repeats_at_the_end_count_once(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

	(void)state;
	add_sample(&data, 1, 1);
	add(&data, PERF_RECORD_LOST, 0, WORDS(0, 12, PAIR(7, 7), 2));
	add(&data, PERF_RECORD_LOST_SAMPLES, 0, WORDS(12, 0, 0));
	assert_gives(&data, "lost=12", "perf lost 12 records");
}

static void a_cut_stream_gives_its_whole_samples(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

	(void)state;
	add_sample(&data, 1, 3);
	add_sample(&data, 2, 4);
	data.len--;
	assert_gives(&data, "\n:7;[unknown] 3\n", "cut short");
}

static void a_short_sample_and_the_other_byte_order_are_refused(void **state)
{
	fg_buffer data = start_pipe((struct perf_event_attr){.sample_type = BASIC});

	(void)state;
	add(&data, PERF_RECORD_SAMPLE, 0, WORDS(0x1000));
	assert_gives(&data, NULL, "too short for its fields");
	assert_refused("2ELIFREP", "the other byte order");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_are_put_in_order_across_rounds),
		cmocka_unit_test(a_process_that_was_already_running_lacks_its_parents_mappings),
		cmocka_unit_test(a_whole_system_has_idle_and_unnamed_threads),
		cmocka_unit_test(fields_before_the_chain_are_passed_over_and_its_limit_is_marked),
		cmocka_unit_test(a_record_may_be_split_between_compressed_ones),
		cmocka_unit_test(losses_that_perf_repeats_at_the_end_count_once),
		cmocka_unit_test(a_cut_stream_gives_its_whole_samples),
		cmocka_unit_test(a_short_sample_and_the_other_byte_order_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
