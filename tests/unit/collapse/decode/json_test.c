#include "collapse/decode/json.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

#include "lib/base/hash.h"
#include "lib/base/utf8.h"
#include "tests/unit/collapse/reading.h"

typedef struct decoding {
	fg_input input;
	fg_reading reading;
	fg_json json;
	fg_error error;
} decoding;

static fg_json *start(decoding *d, fg_str text)
{
	*d = (decoding){.reading.input = &d->input};
	fg_input_open_memory(&d->input, text);
	fg_json_open(&d->json, &d->input);
	return &d->json;
}

static fg_status finish(decoding *d)
{
	const fg_status status = fg_json_finish(&d->json, &d->reading, &d->error);

	fg_input_close(&d->input);
	return status;
}

static uint64_t below(uint64_t *seed, uint64_t bound)
{
	return fg_hash_number(++*seed, 0) % bound;
}

static void invent_string(fg_buffer *out, uint64_t *seed)
{
	static const char *const pieces[] = {
		"a",	   "main",	     "\\\"",	     "\\\\",   "\\n",
		"\\u00e9", "\\ud83d\\ude00", "\xe6\x97\xa5", "{[,:]}", "\\/",
		" ",	   "\\u20AC"};

	fg_buffer_add_char(out, '"');
	for (uint64_t left = below(seed, 8); left > 0; left--)
		fg_buffer_add_text(out, pieces[below(seed, sizeof pieces / sizeof *pieces)]);
	fg_buffer_add_char(out, '"');
}

static void invent_number(fg_buffer *out, uint64_t *seed)
{
	fg_buffer_add_text(out, below(seed, 3) ? "" : "-");
	fg_buffer_add_number(out, below(seed, UINT64_C(1) << below(seed, 40)));
	if (below(seed, 2))
		fg_buffer_printf(out, ".%06d", (int)below(seed, 1000000));
	if (below(seed, 4) == 0)
		fg_buffer_printf(out, "e%+d", (int)below(seed, 80) - 40);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the test's own. */
static void invent(fg_buffer *out, uint64_t *seed, int depth)
{
	static const char *const words[] = {"true", "false", "null"};
	static const char *const spaces[] = {"", "", " ", "\r\n\t"};
	const uint64_t type = below(seed, depth > 0 ? 6 : 3);

	fg_buffer_add_text(out, spaces[below(seed, 4)]);
	if (type == 0) {
		fg_buffer_add_text(out, words[below(seed, 3)]);
	} else if (type == 1) {
		invent_string(out, seed);
	} else if (type == 2) {
		invent_number(out, seed);
	} else {
		fg_buffer_add_char(out, type == 3 ? '[' : '{');
		for (uint64_t left = below(seed, 6); left > 0; left--) {
			if (type != 3) {
				invent_string(out, seed);
				fg_buffer_add_char(out, ':');
			}
			invent(out, seed, depth - 1);
			fg_buffer_add_text(out, left > 1 ? "," : "");
		}
		fg_buffer_add_char(out, type == 3 ? ']' : '}');
	}
}

static void assert_text(fg_str text, const char *expected)
{
	assert_int_equal(text.len, strlen(expected));
	assert_memory_equal(text.data, expected, text.len);
}

/* One member in five is left for the decoder to skip. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is the test's own. */
static void assert_same(fg_json *json, const cJSON *expected, uint64_t *seed)
{
	const bool is_object = cJSON_IsObject(expected);
	fg_str key;

	if (cJSON_IsString(expected)) {
		assert_text(fg_json_string(json), expected->valuestring);
	} else if (cJSON_IsNumber(expected)) {
		assert_true(fg_json_number(json) == expected->valuedouble);
	} else if (!is_object && !cJSON_IsArray(expected)) {
		assert_int_equal(fg_json_peek(json) == FG_JSON_NULL, cJSON_IsNull(expected));
		assert_int_equal(fg_json_peek(json) == FG_JSON_BOOLEAN, cJSON_IsBool(expected));
		fg_json_skip(json);
	} else {
		assert_true(is_object ? fg_json_object(json) : fg_json_array(json));
		for (const cJSON *member = expected->child; member; member = member->next) {
			assert_true(is_object ? fg_json_next_key(json, &key)
					      : fg_json_next_item(json));
			if (is_object)
				assert_text(key, member->string);
			if (below(seed, 5) > 0)
				assert_same(json, member, seed);
		}
		assert_false(is_object ? fg_json_next_key(json, &key) : fg_json_next_item(json));
	}
}

TEST(a_document_of_many_buffers_reads_as_cjson_reads_it)
{
	fg_buffer text = {0};
	uint64_t seed = 1;
	decoding d;

	fg_buffer_add_text(&text, "[0");
	while (text.len < 4 << 20) {
		fg_buffer_add_char(&text, ',');
		invent(&text, &seed, 4);
	}
	fg_buffer_add_char(&text, ']');

	cJSON *expected = cJSON_Parse(fg_buffer_text(&text));

	assert_non_null(expected);
	assert_same(start(&d, fg_buffer_str(&text)), expected, &seed);
	assert_int_equal(finish(&d), FG_OK);
	assert_false(d.reading.cut);
	cJSON_Delete(expected);
	fg_buffer_free(&text);
}

TEST(every_proper_prefix_is_a_cut_and_no_failure)
{
	const fg_str text =
		FG_STR("{\"a\\u00e9\": [1.5e3, true, null, \"x\\\"\"], \"b\": {\"c\": -12}}");
	decoding d;

	for (size_t length = 0; length <= text.len; length++) {
		fg_json_skip(start(&d, fg_str_slice(text, 0, length)));
		assert_int_equal(finish(&d), FG_OK);
		assert_int_equal(d.reading.cut, length < text.len);
	}
}

TEST(a_number_that_the_input_ends_in_is_not_taken_for_whole)
{
	decoding d;
	fg_json *json = start(&d, FG_STR("[9007199254740993, 12"));

	assert_true(fg_json_array(json) && fg_json_next_item(json));
	assert_int_equal(fg_json_integer(json), 9007199254740993);
	assert_true(fg_json_next_item(json));
	assert_int_equal(fg_json_integer(json), 0);
	assert_int_equal(finish(&d), FG_OK);
	assert_true(d.reading.cut);
}

TEST(a_syntax_error_names_its_line_and_byte)
{
	static const char *const cases[][2] = {
		{"{\"a\": 1\n \"b\": 2}", "line 2, byte 9: expected a comma or }"},
		{"[1, nope]", "line 1, byte 4: expected a JSON value; found \"nope]\""},
		{"[{\"a\" 1}]", "expected a colon"},
		{"{a: 1}", "expected a key in quotes"},
		{"[[1}]", "expected a comma or ]"},
		{"{}\n{\"a\": 1}", "line 2: a second JSON document"},
	};
	decoding d;

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		fg_json_skip(start(&d, fg_str_of(cases[i][0])));
		assert_int_equal(finish(&d), FG_BAD_INPUT);
		assert_contains(d.error.message, cases[i][1]);
	}
}

TEST(a_million_levels_are_skipped_without_recursion)
{
	const size_t depth = 1000000;
	char *text = malloc(2 * depth);
	decoding d;

	assert_non_null(text);
	memset(text, '[', depth);
	memset(text + depth, ']', depth);
	fg_json_skip(start(&d, (fg_str){text, 2 * depth}));
	assert_int_equal(finish(&d), FG_OK);
	assert_false(d.reading.cut);
	free(text);
}

TEST(a_probe_finds_a_key_only_at_its_own_depth)
{
	const fg_head head = {FG_STR(" {\"x\": {\"nodes\": 1}, \"p\": [1, {}, {\"ph\": \"X"),
			      false};

	assert_true(fg_json_head_has(head, "x.nodes"));
	assert_true(fg_json_head_has(head, "p.[].ph"));
	assert_false(fg_json_head_has(head, "nodes"));
	assert_false(fg_json_head_has(head, "[].ph"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_document_of_many_buffers_reads_as_cjson_reads_it),
		cmocka_unit_test(every_proper_prefix_is_a_cut_and_no_failure),
		cmocka_unit_test(a_number_that_the_input_ends_in_is_not_taken_for_whole),
		cmocka_unit_test(a_syntax_error_names_its_line_and_byte),
		cmocka_unit_test(a_million_levels_are_skipped_without_recursion),
		cmocka_unit_test(a_probe_finds_a_key_only_at_its_own_depth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
