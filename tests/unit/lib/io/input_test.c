#include "lib/io/input.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "lib/base/buffer.h"
#include "tests/unit/support/unit.h"

typedef void compressor(fg_buffer *out, fg_str text);

static void add_gzip(fg_buffer *out, fg_str text)
{
	z_stream stream = {.next_in = (const Bytef *)text.data, .avail_in = (uInt)text.len};

	assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
	stream.avail_out = (uInt)deflateBound(&stream, text.len);
	assert_true(fg_buffer_reserve(out, stream.avail_out));
	stream.next_out = (Bytef *)out->data + out->len;
	assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
	out->len += stream.total_out;
	deflateEnd(&stream);
}

static void add_zstd(fg_buffer *out, fg_str text)
{
	size_t room = ZSTD_compressBound(text.len);

	assert_true(fg_buffer_reserve(out, room));
	out->len += ZSTD_compress(out->data + out->len, room, text.data, text.len, 1);
}

static compressor *const compressors[] = {add_gzip, add_zstd};

/* Puts a | after each line. */
static fg_status read_lines(fg_str bytes, fg_buffer *lines, fg_error *error)
{
	fg_input input;
	fg_str line;

	fg_input_open_memory(&input, bytes);
	while (fg_input_next_line(&input, &line)) {
		fg_buffer_add(lines, line);
		fg_buffer_add_char(lines, '|');
	}
	fg_status status = fg_input_status(&input, error);

	fg_input_close(&input);
	return status;
}

static void assert_lines(fg_str bytes, const char *expected)
{
	fg_buffer lines = {0};
	fg_error error;

	assert_int_equal(read_lines(bytes, &lines, &error), FG_OK);
	assert_string_equal(fg_buffer_text(&lines), expected);
	fg_buffer_free(&lines);
}

static void assert_fails(fg_str bytes, const char *cause)
{
	fg_buffer lines = {0};
	fg_error error;

	assert_int_equal(read_lines(bytes, &lines, &error), FG_BAD_INPUT);
	assert_non_null(strstr(error.message, cause));
	fg_buffer_free(&lines);
}

TEST(line_ends_and_a_byte_order_mark_are_dropped)
{
	assert_lines(FG_STR("\xef\xbb\xbfone\r\n\ntwo\nthree"), "one||two|three|");
	assert_lines(FG_STR("x"), "x|");
	assert_lines(FG_STR(""), "");
}

TEST(peeking_takes_nothing_and_only_an_equal_line_is_taken)
{
	fg_input input;
	fg_str line;

	fg_input_open_memory(&input, FG_STR("ab\r\nabc\nlast"));
	assert_int_equal(fg_input_peek(&input, 100).len, 12);
	assert_true(fg_input_take_line_if(&input, FG_STR("ab")));
	assert_false(fg_input_take_line_if(&input, FG_STR("ab")));
	assert_true(fg_input_next_line(&input, &line));
	assert_false(input.unterminated);
	assert_true(fg_input_next_line(&input, &line));
	assert_true(input.unterminated);
	assert_int_equal(input.line, 3);
	fg_input_close(&input);
}

TEST(line_may_be_longer_than_any_buffer_and_span_members)
{
	fg_buffer text = {0};

	for (unsigned i = 0; i < 200000; i++)
		fg_buffer_printf(&text, "%x", i * 2654435761U);
	const fg_str line = fg_buffer_str(&text);

	for (size_t i = 0; i < 2; i++) {
		fg_buffer packed = {0}, lines = {0};
		fg_error error;

		compressors[i](&packed, fg_str_slice(line, 0, 1000));
		compressors[i](&packed, FG_STR(""));
		compressors[i](&packed, fg_str_slice(line, 1000, line.len));
		assert_int_equal(read_lines(fg_buffer_str(&packed), &lines, &error), FG_OK);
		assert_int_equal(lines.len, line.len + 1);
		assert_memory_equal(lines.data, line.data, line.len);
		fg_buffer_free(&packed);
		fg_buffer_free(&lines);
	}
	fg_buffer_free(&text);
}

TEST(stream_that_is_cut_or_followed_by_junk_never_passes_for_whole)
{
	for (size_t i = 0; i < 2; i++) {
		fg_buffer packed = {0};

		compressors[i](&packed, FG_STR("main;parse 30\nmain;draw 20\n"));
		for (size_t length = 4; length < packed.len; length++)
			assert_fails((fg_str){packed.data, length}, "cut short");
		fg_buffer_add_text(&packed, "main;more 10\n");
		assert_fails(fg_buffer_str(&packed), "corrupt");
		fg_buffer_free(&packed);
	}
}

TEST(gzip_may_be_padded_but_must_match_its_checksum)
{
	fg_buffer packed = {0};

	add_gzip(&packed, FG_STR("one\n"));
	fg_buffer_add(&packed, FG_STR("\0\0\0\0"));
	assert_lines(fg_buffer_str(&packed), "one|");
	packed.data[packed.len - 10] ^= 1;
	assert_fails(fg_buffer_str(&packed), "corrupt");
	fg_buffer_free(&packed);
}

TEST(utf16_of_either_order_becomes_utf8)
{
	assert_lines(FG_STR("\xff\xfe"
			    "a\0\xe9\0\r\0\n\0\x3d\xd8\x00\xde"),
		     "a\xc3\xa9|\xf0\x9f\x98\x80|");
	assert_lines(FG_STR("\xfe\xff\0a\0b"), "ab|");
	assert_fails(FG_STR("\xfe\xff\0a\xd8\x3d\0b"), "byte 4: the UTF-16");
}

TEST(a_surrogate_pair_may_span_two_reads)
{
	fg_buffer wide = {0}, expected = {0};

	fg_buffer_add(&wide, FG_STR("\xff\xfe"));
	for (int i = 0; i < 100000; i++) {
		fg_buffer_add(&wide, FG_STR("\x3d\xd8\x00\xde"));
		fg_buffer_add_text(&expected, "\xf0\x9f\x98\x80");
	}
	fg_buffer_add_char(&expected, '|');
	assert_lines(fg_buffer_str(&wide), fg_buffer_text(&expected));
	fg_buffer_free(&wide);
	fg_buffer_free(&expected);
}

TEST(an_accepted_cut_gives_whole_lines_only)
{
	fg_buffer text = {0}, packed = {0};
	size_t count = 0;
	fg_input input;
	fg_str line;

	for (int i = 100000; i < 110000; i++)
		fg_buffer_printf(&text, "main;f %d\n", i);
	add_gzip(&packed, fg_buffer_str(&text));
	fg_input_open_memory(&input, (fg_str){packed.data, packed.len / 2});
	input.accepts_cut = true;
	for (; fg_input_next_line(&input, &line); count++)
		assert_int_equal(line.len, strlen("main;f 100000"));
	assert_in_range(count, 4000, 6000);
	assert_true(input.cut);
	assert_int_equal(input.status, FG_OK);
	fg_input_close(&input);
	fg_buffer_free(&text);
	fg_buffer_free(&packed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_ends_and_a_byte_order_mark_are_dropped),
		cmocka_unit_test(peeking_takes_nothing_and_only_an_equal_line_is_taken),
		cmocka_unit_test(line_may_be_longer_than_any_buffer_and_span_members),
		cmocka_unit_test(stream_that_is_cut_or_followed_by_junk_never_passes_for_whole),
		cmocka_unit_test(gzip_may_be_padded_but_must_match_its_checksum),
		cmocka_unit_test(utf16_of_either_order_becomes_utf8),
		cmocka_unit_test(a_surrogate_pair_may_span_two_reads),
		cmocka_unit_test(an_accepted_cut_gives_whole_lines_only),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
