/* Reading a runtime's memory, which is untrusted: any pointer may be wild, and any list may loop.
 *
 * Every read spends from an allowance that is renewed for each sample, so every walk ends. */
#ifndef FG_RECORD_RUNTIMES_COMMON_MEMORY_H
#define FG_RECORD_RUNTIMES_COMMON_MEMORY_H

#include "lib/base/buffer.h"
#include "lib/native/arch/arch.h"
#include "lib/native/arch/stack_copy.h"

enum {
	FG_PAGE = 4096,
	FG_WORD = 8,
	FG_LONGEST_NAME = 4096,
};

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_process_memory {
	fg_code_reader *read;
	void *context;

	fg_memory stack;    /* The sample's copy. It serves the addresses that it holds. */
	uint64_t allowance; /* In bytes. A read costs a page more than its size. */
	uint64_t page_start;
	size_t page_size;
	uint8_t page[FG_PAGE];
} fg_process_memory;

void fg_peek_begin(fg_process_memory *memory, fg_memory stack);

/* Returns how many bytes it could read. */
size_t fg_peek_some(fg_process_memory *memory, uint64_t address, void *out, size_t size);

/* These two give false, and zeros, unless they read all. The second keeps the page around the
 * address until the next sample, which pays for things that lie side by side. */
bool fg_peek(fg_process_memory *memory, uint64_t address, void *out, size_t size);
bool fg_peek_nearby(fg_process_memory *memory, uint64_t address, void *out, size_t size);

/* These three give 0 for what cannot be read. */
uint64_t fg_peek_word(fg_process_memory *memory, uint64_t address);
uint32_t fg_peek_u32(fg_process_memory *memory, uint64_t address);
uint16_t fg_peek_u16(fg_process_memory *memory, uint64_t address);

/* Appends `size` bytes, or nothing. */
bool fg_peek_bytes(fg_process_memory *memory, uint64_t address, uint64_t size, fg_buffer *out);

/* Appends `count` characters of 1, 2 or 4 bytes as UTF-8, but no more than FG_LONGEST_NAME. */
bool fg_peek_characters(fg_process_memory *memory, uint64_t address, uint64_t count, size_t width,
			fg_buffer *out);

/* Reads a C string, cut to fit `size`. It is empty if it cannot be read. */
fg_str fg_peek_string(fg_process_memory *memory, uint64_t address, char *out, size_t size);

static inline uint64_t fg_word_at(const void *bytes, size_t offset)
{
	uint64_t value;

	memcpy(&value, (const char *)bytes + offset, sizeof value);
	return value;
}

static inline uint32_t fg_u32_at(const void *bytes, size_t offset)
{
	uint32_t value;

	memcpy(&value, (const char *)bytes + offset, sizeof value);
	return value;
}

static inline uint16_t fg_u16_at(const void *bytes, size_t offset)
{
	uint16_t value;

	memcpy(&value, (const char *)bytes + offset, sizeof value);
	return value;
}

/* Takes one byte off `bytes`, or gives 0 at their end. */
static inline uint8_t fg_take_byte(fg_str *bytes)
{
	if (bytes->len == 0)
		return 0;
	bytes->len--;
	return (uint8_t)*bytes->data++;
}

#endif
