/* Taking values off a target's input. Past its end they are 0 or empty. */
#ifndef FG_TESTS_FUZZ_BYTES_H
#define FG_TESTS_FUZZ_BYTES_H

#include <stdint.h>

#include "tests/fuzz/target.h"

static inline fg_str take_bytes(fg_str *rest, size_t count)
{
	const fg_str taken = fg_str_slice(*rest, 0, count < rest->len ? count : rest->len);

	*rest = fg_str_from(*rest, taken.len);
	return taken;
}

/* Little-endian, of up to eight bytes. */
static inline uint64_t take_number(fg_str *rest, size_t size)
{
	uint64_t number = 0;

	for (fg_str taken = take_bytes(rest, size); taken.len > 0;)
		number = number << 8 | (uint8_t)taken.data[--taken.len];
	return number;
}

/* A byte for the length, and so many more. */
static inline fg_str take_piece(fg_str *rest)
{
	return take_bytes(rest, take_number(rest, 1));
}

/* Aligned, and with no slack in which a read past the end would go unseen. The caller frees it. */
static inline void *copy_exactly(fg_str bytes)
{
	void *copy = malloc(bytes.len ? bytes.len : 1);

	REQUIRE(copy);
	return memcpy(copy, bytes.data, bytes.len);
}

static inline bool lies_within(const void *start, size_t size, fg_str whole)
{
	const uintptr_t offset = (uintptr_t)start - (uintptr_t)whole.data;

	return size == 0 || (offset <= whole.len && size <= whole.len - offset);
}

#endif
