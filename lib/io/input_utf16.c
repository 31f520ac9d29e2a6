#include "lib/io/input_utf16.h"

#include <stdlib.h>

#include "lib/base/utf8.h"

enum {
	CHUNK_SIZE = 64 * 1024
};

struct fg_transcoder {
	fg_byte_source *source;
	void *context;
	bool big_endian, source_ended;
	fg_buffer raw, decoded;
	size_t delivered; /* Of `decoded`. */
};

static uint32_t unit_at(fg_str bytes, size_t at, bool big_endian)
{
	return (uint32_t)(unsigned char)bytes.data[at + !big_endian] << 8 |
	       (unsigned char)bytes.data[at + big_endian];
}

static bool looks_like(fg_str start, bool big_endian)
{
	if (start.len >= 2 && unit_at(start, 0, big_endian) == 0xfeff)
		return true;
	if (start.len < FG_UTF16_SNIFF_SIZE)
		return false;
	for (size_t at = 0; at < FG_UTF16_SNIFF_SIZE; at += 2) {
		const uint32_t unit = unit_at(start, at, big_endian);

		if (unit > '~' || (unit < ' ' && !fg_is_one_of((char)unit, "\t\r\n")))
			return false;
	}
	return true;
}

bool fg_is_utf16(fg_str start)
{
	return looks_like(start, false) || looks_like(start, true);
}

fg_transcoder *fg_transcoder_new(fg_str start, fg_byte_source *source, void *context)
{
	fg_transcoder *t = calloc(1, sizeof *t);

	if (!t)
		return NULL;
	*t = (fg_transcoder){source, context, .big_endian = looks_like(start, true)};
	fg_buffer_add(&t->raw, start);
	return t;
}

void fg_transcoder_free(fg_transcoder *transcoder)
{
	if (!transcoder)
		return;
	fg_buffer_free(&transcoder->raw);
	fg_buffer_free(&transcoder->decoded);
	free(transcoder);
}

/* Leaves in `raw` what may be the first part of a character. */
static void decode(fg_transcoder *t)
{
	const fg_str raw = fg_buffer_str(&t->raw);
	size_t at = 0;

	while (at + 2 <= raw.len) {
		const uint32_t unit = unit_at(raw, at, t->big_endian);
		const bool has_next = at + 4 <= raw.len;

		if (unit >= 0xd800 && !has_next && !t->source_ended)
			break;
		at += 2 * fg_utf8_add_utf16(&t->decoded, unit,
					    has_next ? unit_at(raw, at + 2, t->big_endian) : 0);
	}
	t->raw.len -= at;
	if (at > 0)
		memmove(t->raw.data, t->raw.data + at, t->raw.len);
}

static fg_status decode_more(fg_transcoder *t, fg_error *error)
{
	size_t got = 0;

	t->decoded.len = t->delivered = 0;
	decode(t);
	if (t->decoded.len == 0 && fg_buffer_reserve(&t->raw, CHUNK_SIZE)) {
		const fg_status status =
			t->source(t->context, t->raw.data + t->raw.len, CHUNK_SIZE, &got, error);

		if (status != FG_OK)
			return status;
		t->raw.len += got;
		t->source_ended = got == 0;
		decode(t);
	}
	return t->raw.failed || t->decoded.failed ? fg_fail_memory(error) : FG_OK;
}

fg_status fg_transcoder_read(void *context, char *into, size_t room, size_t *got, fg_error *error)
{
	fg_transcoder *t = context;
	fg_status status = FG_OK;

	*got = 0;
	while (t->delivered == t->decoded.len && !t->source_ended && status == FG_OK)
		status = decode_more(t, error);
	if (status != FG_OK || t->delivered == t->decoded.len)
		return status;
	*got = t->decoded.len - t->delivered < room ? t->decoded.len - t->delivered : room;
	memcpy(into, t->decoded.data + t->delivered, *got);
	t->delivered += *got;
	return FG_OK;
}
