/* The executable mappings of one process. Start from {0}. */
#ifndef FG_NATIVE_PROCESS_ADDRESS_SPACE_H
#define FG_NATIVE_PROCESS_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fg_mapping {
	uint64_t start, end;
	uint64_t offset;	  /* Of `start`, in the file. */
	struct fg_module *module; /* Borrowed. NULL for code made at run time. */
} fg_mapping;

typedef struct fg_address_space {
	fg_mapping *mappings; /* Sorted, and never overlapping. */
	size_t count, capacity;
	bool omits_frame_pointers; /* Its generated code is known to. */
} fg_address_space;

/* Replaces whatever was mapped there, as mmap does. These two give false if memory ran out. */
bool fg_address_space_map(fg_address_space *space, fg_mapping mapping);
bool fg_address_space_copy(fg_address_space *copy, const fg_address_space *original);

/* The result lasts until the next change. */
const fg_mapping *fg_address_space_find(const fg_address_space *space, uint64_t address);
void fg_address_space_free(fg_address_space *space);

#endif
