/* The part of a thread's stack that a sample carries. */
#ifndef FG_NATIVE_MEMORY_H
#define FG_NATIVE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct fg_memory {
	uint64_t start;
	const uint8_t *bytes;
	size_t size;
	bool overrun; /* Set by a read outside the copy. */
} fg_memory;

static inline bool fg_memory_read(fg_memory *memory, uint64_t address, uint64_t *word)
{
	if (memory->size < sizeof *word || address - memory->start > memory->size - sizeof *word) {
		memory->overrun = true;
		return false;
	}
	memcpy(word, memory->bytes + (address - memory->start), sizeof *word);
	return true;
}

#endif
