#include "lib/io/zlib_base64.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
	LEVEL = 7, /* The fastest that packs real profiles as tightly as zlib does by default. */
	CHUNK = 256 * 1024,
	/* A profile of a hundred million nodes is smaller, so this only stops crafted files. */
	MOST_BYTES = 1024 * 1024 * 1024,
};

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void encode(fg_buffer *out, const unsigned char *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += 3) {
		size_t taken = size - at < 3 ? size - at : 3;
		char digits[4] = {'=', '=', '=', '='};
		uint32_t group = 0;

		for (size_t i = 0; i < taken; i++)
			group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= taken; i++)
			digits[i] = alphabet[group >> (18 - 6 * i) & 63];
		fg_buffer_add(out, (fg_str){digits, sizeof digits});
	}
}

void fg_zlib_base64_write(fg_buffer *out, fg_str bytes)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
	const size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, bytes.len) : 0;
	unsigned char *deflated = compressor ? malloc(room) : NULL;
	const size_t size =
		deflated ? libdeflate_zlib_compress(compressor, bytes.len ? bytes.data : "",
						    bytes.len, deflated, room)
			 : 0;

	if (size > 0)
		encode(out, deflated, size);
	else
		out->failed = true;
	free(deflated);
	libdeflate_free_compressor(compressor);
}

static bool decode(fg_buffer *out, fg_str text)
{
	unsigned char value_plus_one[UCHAR_MAX + 1] = {0};
	uint32_t bits = 0, bit_count = 0;

	for (size_t i = 0; i < 64; i++)
		value_plus_one[(unsigned char)alphabet[i]] = (unsigned char)(i + 1);
	for (size_t i = 0; i < text.len; i++) {
		char c = text.data[i];

		if (fg_is_blank(c) || c == '\n' || c == '\r' || c == '=')
			continue;
		if (!value_plus_one[(unsigned char)c])
			return false;
		bits = (bits & 0xff) << 6 | (value_plus_one[(unsigned char)c] - 1u);
		bit_count += 6;
		if (bit_count >= 8) {
			bit_count -= 8;
			fg_buffer_add_char(out, (char)(bits >> bit_count));
		}
	}
	return true;
}

static fg_status expand(fg_buffer *out, fg_str deflated, fg_error *error)
{
	z_stream stream = {.next_in = (const Bytef *)deflated.data, .avail_in = (uInt)deflated.len};
	int result = inflateInit(&stream);

	while (result == Z_OK && out->len <= MOST_BYTES && fg_buffer_reserve(out, CHUNK)) {
		stream.next_out = (Bytef *)out->data + out->len;
		stream.avail_out = CHUNK;
		result = inflate(&stream, Z_NO_FLUSH);
		out->len += CHUNK - stream.avail_out;
	}
	const char *cause = result == Z_OK ? "it expands past 1 GiB"
			    : stream.msg   ? stream.msg
					   : "it ends early";

	inflateEnd(&stream);
	if (out->failed || result == Z_MEM_ERROR)
		return fg_fail_memory(error);
	return result == Z_STREAM_END ? FG_OK : fg_fail(error, FG_BAD_INPUT, "%s", cause);
}

fg_status fg_zlib_base64_read(fg_buffer *out, fg_str text, fg_error *error)
{
	fg_buffer deflated = {0};
	fg_status status;

	if (!decode(&deflated, text))
		status = fg_fail(error, FG_BAD_INPUT, "it is not base64");
	else if (deflated.failed)
		status = fg_fail_memory(error);
	else
		status = expand(out, fg_buffer_str(&deflated), error);
	fg_buffer_free(&deflated);
	return status;
}
