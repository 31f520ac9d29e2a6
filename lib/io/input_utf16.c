#include "lib/io/input_utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

enum {
	CHUNK_SIZE = 64 * 1024,
	LONGEST_CHARACTER = 4,
};

#define LITTLE_ENDIAN_MARK FG_STR("\xff\xfe")
#define BIG_ENDIAN_MARK FG_STR("\xfe\xff")

struct fg_transcoder {
	fg_byte_source *source;
	void *context;
	iconv_t converter;
	int open_errno; /* Not 0 if there is no converter. */
	char *pending;	/* In `chunk`. */
	size_t pending_size;
	size_t taken; /* From the source so far, with what is pending. */
	char chunk[];
};

bool fg_is_utf16(fg_str start)
{
	return fg_str_starts_with(start, LITTLE_ENDIAN_MARK) ||
	       fg_str_starts_with(start, BIG_ENDIAN_MARK);
}

fg_transcoder *fg_transcoder_new(fg_str start, fg_byte_source *source, void *context)
{
	const char *from = fg_str_starts_with(start, BIG_ENDIAN_MARK) ? "UTF-16BE" : "UTF-16LE";
	fg_transcoder *t = malloc(sizeof *t + start.len + CHUNK_SIZE + LONGEST_CHARACTER);

	if (!t)
		return NULL;
	*t = (fg_transcoder){source, context, iconv_open("UTF-8", from), .pending_size = start.len};
	t->taken = start.len;
	t->open_errno = (intptr_t)t->converter == -1 ? errno : 0;
	t->pending = memcpy(t->chunk, start.data, start.len);
	return t;
}

void fg_transcoder_free(fg_transcoder *transcoder)
{
	if (transcoder && !transcoder->open_errno)
		iconv_close(transcoder->converter);
	free(transcoder);
}

fg_status fg_transcoder_read(void *context, char *into, size_t room, size_t *got, fg_error *error)
{
	fg_transcoder *t = context;
	char *end = into;
	size_t more = 1;

	if (t->open_errno)
		return fg_fail(error, FG_IO_FAILED, "cannot convert UTF-16: %s",
			       strerror(t->open_errno));
	while (more > 0) {
		const size_t result =
			iconv(t->converter, &t->pending, &t->pending_size, &end, &room);

		if (end > into)
			break;
		if (result == SIZE_MAX && errno == EILSEQ)
			return fg_fail(error, FG_BAD_INPUT,
				       "byte %zu: the UTF-16 text has half of a surrogate pair",
				       t->taken - t->pending_size);
		/* What is left is the start of one character. */
		t->pending = memmove(t->chunk, t->pending, t->pending_size);

		const fg_status status =
			t->source(t->context, t->chunk + t->pending_size, CHUNK_SIZE, &more, error);

		if (status != FG_OK)
			return status;
		t->pending_size += more;
		t->taken += more;
	}
	*got = (size_t)(end - into);
	return FG_OK;
}
