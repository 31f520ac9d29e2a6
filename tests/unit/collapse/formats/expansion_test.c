/* Small files whose shared tables would expand to gigabytes. */
#include "collapse/formats/expansion.h"
#include "lib/base/varint.h"
#include "lib/export/pprof_fields.h"
#include "lib/export/protobuf_writer.h"
#include "tests/unit/collapse/reading.h"

enum {
	LONG = 100000,
	MANY = 5000,
};

static void repeat(fg_buffer *out, size_t count, const char *text)
{
	while (count-- > 0)
		fg_buffer_add_text(out, text);
}

/* Frees the file. */
static void assert_too_expansive(fg_buffer *file, const char *format)
{
	const fg_read_options options = {.from = format, .limits.chosen[FG_LIMIT_RATIO] = 10};
	outcome got = read_bytes(fg_buffer_str(file), options);

	assert_int_equal(got.status, FG_BAD_INPUT);
	assert_contains(got.error.message, "--limit ratio=20");
	outcome_free(&got);
	fg_buffer_free(file);
}

TEST(the_allowance_follows_the_input_and_the_limit)
{
	fg_input input = {.decoded = 1000000};
	fg_read_options options = {0};
	fg_reading reading = {.input = &input, .options = &options};
	fg_expansion expansion = {.reading = &reading};

	assert_true(fg_expansion_spend(&expansion, 1000000000));
	input.decoded++;
	assert_true(fg_expansion_spend(&expansion, 1000));
	assert_false(reading.guard.passed);
	assert_false(fg_expansion_spend(&expansion, 1));
	assert_true(reading.guard.passed);
	options.limits.chosen[FG_LIMIT_RATIO] = UINT64_MAX;
	assert_true(fg_expansion_spend(&expansion, UINT64_MAX / 2));
}

/* One location, in which one function is inlined many times. */
static fg_buffer pprof_of(size_t name_length, size_t types, size_t samples)
{
	fg_buffer file = {0}, part = {0};

	fg_protobuf_put_bytes(&file, FG_PPROF_STRING, FG_STR(""));
	repeat(&part, name_length, "x");
	fg_protobuf_put_nested(&file, FG_PPROF_STRING, &part);
	repeat(&file, types, "\x0a\2\x08\1");
	fg_protobuf_put_bytes(&file, FG_PPROF_FUNCTION, FG_STR("\x08\1\x10\1"));
	fg_protobuf_put_number(&part, FG_PPROF_ID, 1);
	repeat(&part, MANY, "\x22\2\x08\1");
	fg_protobuf_put_nested(&file, FG_PPROF_LOCATION, &part);
	repeat(&file, samples, "\x12\4\x08\1\x10\1");
	fg_buffer_free(&part);
	return file;
}

TEST(pprof_names_types_and_inlined_calls_are_bounded)
{
	fg_buffer files[] = {pprof_of(LONG, 1, 1), pprof_of(LONG, MANY, 0), pprof_of(1, 1, MANY)};

	for (size_t i = 0; i < sizeof files / sizeof *files; i++)
		assert_too_expansive(&files[i], "pprof");
}

/* Each thread has one sample, at the end of a chain of frames of one function. */
static fg_buffer firefox_of(size_t name_length, size_t threads)
{
	fg_buffer file = {0};

	fg_buffer_add_text(&file, "{\"shared\":{\"funcTable\":{\"name\":[0]},\"stringArray\":[\"");
	repeat(&file, name_length, "x");
	fg_buffer_add_text(&file, "\"],\"frameTable\":{\"func\":[0");
	repeat(&file, MANY, ",0");
	fg_buffer_add_text(&file, "]},\"stackTable\":{\"frame\":[0");
	repeat(&file, MANY, ",0");
	fg_buffer_add_text(&file, "],\"prefixOffset\":[0");
	repeat(&file, MANY, ",1");
	fg_buffer_add_text(&file, "]}},\"threads\":[");
	for (size_t i = 0; i < threads; i++)
		fg_buffer_printf(&file, "{\"name\":\"t%zu\",\"samples\":{\"stack\":[%d]}},", i % 2,
				 MANY);
	fg_buffer_add_text(&file, "{}]}");
	return file;
}

TEST(firefox_names_and_threads_are_bounded)
{
	fg_buffer names = firefox_of(LONG, 1), threads = firefox_of(1, MANY);

	assert_too_expansive(&names, "firefox");
	assert_too_expansive(&threads, "firefox");
}

TEST(stack_frames_that_many_threads_share_are_bounded)
{
	fg_buffer file = {0};

	fg_buffer_add_text(&file, "{\"stackFrames\":{\"0\":{}");
	for (int i = 1; i <= MANY; i++)
		fg_buffer_printf(&file, ",\"%d\":{\"parent\":%d}", i, i - 1);
	fg_buffer_add_text(&file, "},\"samples\":[{}");
	for (int i = 0; i < 100; i++)
		fg_buffer_printf(&file, ",{\"sf\":%d,\"tid\":%d}", MANY, i);
	fg_buffer_add_text(&file, "]}");
	assert_too_expansive(&file, "chrome-trace");
}

TEST(callgrind_names_are_bounded)
{
	fg_buffer file = {0};

	fg_buffer_add_text(&file, "events: Ir\nfn=(1) ");
	repeat(&file, LONG, "x");
	for (int i = 0; i < MANY; i++)
		fg_buffer_printf(&file, "\nfl=%d\nfn=(1)\n1 1\n", i);
	assert_too_expansive(&file, "callgrind");
}

/* Empties `body`. Its first byte is the event's type. */
static void put_jfr_event(fg_buffer *file, fg_buffer *body)
{
	const size_t size = 4 + body->len;

	for (int i = 0; i < 4; i++)
		fg_buffer_add_char(file, (char)((size >> 7 * i & 0x7f) | (i < 3 ? 0x80 : 0)));
	fg_buffer_add(file, fg_buffer_str(body));
	body->len = 0;
}

/* Each element is its tag, then keys and values. All follow the first, as its children. */
static void put_jfr_metadata(fg_buffer *body)
{
	static const char *const elements[][8] = {
		{"root"},
		{"class", "id", "2", "name", "java.lang.String"},
		{"class", "id", "3", "name", "Method"},
		{"field", "class", "2", "name", "name", "constantPool", "true"},
		{"class", "id", "4", "name", "Frame"},
		{"field", "class", "3", "name", "method", "constantPool", "true"},
		{"class", "id", "5", "name", "Trace"},
		{"field", "class", "4", "name", "frames", "dimension", "1"},
		{"class", "id", "6", "name", "jdk.ExecutionSample"},
		{"field", "class", "5", "name", "stackTrace", "constantPool", "true"},
	};
	const size_t count = sizeof elements / sizeof *elements;
	fg_buffer words = {0}, tree = {0};
	size_t word_count = 0;

	for (size_t i = 0; i < count; i++) {
		size_t length = 0;

		for (const char *const *word = elements[i]; *word; word++, length++)
			fg_buffer_printf(&words, "\3%c%s", (int)strlen(*word), *word);
		fg_varint_write(&tree, word_count++);
		fg_varint_write(&tree, length / 2);
		while (--length > 0)
			fg_varint_write(&tree, word_count++);
		fg_varint_write(&tree, i == 0 ? count - 1 : 0);
	}
	fg_buffer_add(body, FG_STR("\0\0\0\0"));
	fg_varint_write(body, word_count);
	fg_buffer_add(body, fg_buffer_str(&words));
	fg_buffer_add(body, fg_buffer_str(&tree));
	fg_buffer_free(&words);
	fg_buffer_free(&tree);
}

/* One sample, whose frames are different methods of one name. */
static fg_buffer jfr_of(size_t name_length)
{
	/* Version 2, with a clock of 1 Hz and compressed integers. */
	static const char header[68] = {'F', 'L', 'R', [5] = 2, [63] = 1, [67] = 1};
	fg_buffer file = {0}, body = {0};

	fg_buffer_add(&file, (fg_str){header, sizeof header});
	put_jfr_metadata(&body);
	put_jfr_event(&file, &body);
	/* Three pools: the name, the methods and the trace. */
	fg_buffer_add(&body, FG_STR("\1\0\0\0\0\3\2\1\1\3"));
	fg_varint_write(&body, name_length);
	repeat(&body, name_length, "x");
	fg_buffer_add_text(&body, "\3");
	fg_varint_write(&body, MANY);
	for (size_t method = 1; method <= MANY; method++) {
		fg_varint_write(&body, method);
		fg_buffer_add_text(&body, "\1");
	}
	fg_buffer_add_text(&body, "\5\1\1");
	fg_varint_write(&body, MANY);
	for (size_t method = 1; method <= MANY; method++)
		fg_varint_write(&body, method);
	put_jfr_event(&file, &body);
	fg_buffer_add_text(&body, "\6\1");
	put_jfr_event(&file, &body);
	fg_buffer_free(&body);
	return file;
}

TEST(jfr_names_are_bounded_and_a_deep_stack_is_not_refused)
{
	fg_buffer deep = jfr_of(1), names = jfr_of(LONG);
	outcome got = read_bytes(fg_buffer_str(&deep), (fg_read_options){0});

	assert_int_equal(got.status, FG_OK);
	outcome_free(&got);
	fg_buffer_free(&deep);
	assert_too_expansive(&names, "jfr");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_allowance_follows_the_input_and_the_limit),
		cmocka_unit_test(pprof_names_types_and_inlined_calls_are_bounded),
		cmocka_unit_test(firefox_names_and_threads_are_bounded),
		cmocka_unit_test(stack_frames_that_many_threads_share_are_bounded),
		cmocka_unit_test(callgrind_names_are_bounded),
		cmocka_unit_test(jfr_names_are_bounded_and_a_deep_stack_is_not_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
