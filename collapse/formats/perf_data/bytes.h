/* Numbers and texts at any alignment, in this machine's byte order. Reading past the end gives
 * zeros and sets `failed`. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_BYTES_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_BYTES_H

#include <stdint.h>

#include "lib/base/str.h"

typedef struct fg_bytes {
	fg_str rest;
	bool failed;
} fg_bytes;

static inline fg_str fg_bytes_take(fg_bytes *in, uint64_t count)
{
	in->failed |= count > in->rest.len;
	if (in->failed)
		return FG_STR("");
	const fg_str taken = fg_str_slice(in->rest, 0, (size_t)count);

	in->rest = fg_str_from(in->rest, (size_t)count);
	return taken;
}

/* Fills `size` bytes, with zeros where `from` has too few. */
static inline void fg_bytes_copy(void *to, size_t size, fg_str from)
{
	memset(to, 0, size);
	memcpy(to, from.data, from.len < size ? from.len : size);
}

static inline uint32_t fg_bytes_u32(fg_bytes *in)
{
	uint32_t number;

	fg_bytes_copy(&number, sizeof number, fg_bytes_take(in, sizeof number));
	return number;
}

static inline uint64_t fg_bytes_u64(fg_bytes *in)
{
	uint64_t number;

	fg_bytes_copy(&number, sizeof number, fg_bytes_take(in, sizeof number));
	return number;
}

static inline fg_str fg_bytes_unpadded(fg_str text)
{
	return (fg_str){text.data, strnlen(text.data, text.len)};
}

/* A length, and a text that is padded with NULs to it. */
static inline fg_str fg_bytes_text(fg_bytes *in)
{
	return fg_bytes_unpadded(fg_bytes_take(in, fg_bytes_u32(in)));
}

#endif
