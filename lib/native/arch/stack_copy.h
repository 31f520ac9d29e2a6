/* The part of a thread's stack that a sample carries. */
#ifndef FG_NATIVE_ARCH_STACK_COPY_H
#define FG_NATIVE_ARCH_STACK_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Functions may keep values this far below the stack pointer, where no copy ever reaches. */
#define FG_RED_ZONE 128

typedef struct fg_memory {
	uint64_t start;
	const uint8_t *bytes;
	size_t size, word_size;
	bool overrun;	    /* Set by a read that a longer copy might have served. */
	uint64_t signature; /* The bits of a return address that are no part of the address. */
} fg_memory;

static inline bool fg_memory_read(fg_memory *memory, uint64_t address, uint64_t *word)
{
	uint64_t at = address - memory->start;
	uint32_t word32;

	if (memory->size < memory->word_size || at > memory->size - memory->word_size) {
		memory->overrun |= memory->start - address - 1 >= FG_RED_ZONE;
		return false;
	}
	if (memory->word_size == sizeof word32) {
		memcpy(&word32, memory->bytes + at, sizeof word32);
		*word = word32;
	} else {
		memcpy(word, memory->bytes + at, sizeof *word);
	}
	return true;
}

#endif
