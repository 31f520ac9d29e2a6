/* Takes numbers, and DWARF's blocks, off some bytes. Past their end it gives 0 or nothing and stays
 * `failed`, so one check serves a run of reads. */
#ifndef FG_BASE_CURSOR_H
#define FG_BASE_CURSOR_H

#include <stdint.h>

#include "lib/base/str.h"

typedef struct fg_cursor {
	fg_str rest;
	bool big_endian, failed;
} fg_cursor;

static inline void fg_cursor_fail(fg_cursor *cursor)
{
	cursor->rest.len = 0;
	cursor->failed = true;
}

static inline fg_str fg_cursor_bytes(fg_cursor *cursor, uint64_t count)
{
	if (count > cursor->rest.len)
		fg_cursor_fail(cursor);
	if (cursor->rest.len == 0)
		return cursor->rest;
	const fg_str taken = fg_str_slice(cursor->rest, 0, count);

	cursor->rest = fg_str_from(cursor->rest, count);
	return taken;
}

/* `size` is from 1 to 8, here and below. */
static inline uint64_t fg_cursor_unsigned(fg_cursor *cursor, size_t size)
{
	const fg_str bytes = fg_cursor_bytes(cursor, size);
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.len; i++)
		value = value << 8 | (uint8_t)bytes.data[cursor->big_endian ? i : size - 1 - i];
	return value;
}

/* Signed numbers come in two's complement, so that sums wrap round as addresses do. */
static inline uint64_t fg_cursor_signed(fg_cursor *cursor, size_t size)
{
	const uint64_t sign = UINT64_C(1) << (8 * size - 1);

	return (fg_cursor_unsigned(cursor, size) ^ sign) - sign;
}

static inline uint64_t fg_cursor_leb(fg_cursor *cursor, bool is_signed)
{
	uint64_t value = 0, byte;
	unsigned shift = 0;

	do {
		byte = fg_cursor_unsigned(cursor, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	if (byte & 0x80)
		fg_cursor_fail(cursor);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t fg_cursor_uleb(fg_cursor *cursor)
{
	return fg_cursor_leb(cursor, false);
}

static inline uint64_t fg_cursor_sleb(fg_cursor *cursor)
{
	return fg_cursor_leb(cursor, true);
}

/* A length, and so many bytes. */
static inline fg_str fg_cursor_block(fg_cursor *cursor)
{
	return fg_cursor_bytes(cursor, fg_cursor_uleb(cursor));
}

#endif
