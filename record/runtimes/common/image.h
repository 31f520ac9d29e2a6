/* A binary that holds a runtime, and those of its exported symbols that the reader needs. Every
 * stock build has them, stripped or not. It never changes, so all threads may share it. */
#ifndef FG_RECORD_RUNTIMES_COMMON_IMAGE_H
#define FG_RECORD_RUNTIMES_COMMON_IMAGE_H

#include <elf.h>

#include "lib/base/strings.h"

/* Addresses are the file's own. A process has them `bias` higher. */
typedef struct fg_export {
	uint64_t address, size;
} fg_export;

/* Start from {0}. */
typedef struct fg_image {
	const struct fg_runtime *runtime;
	Elf64_Ehdr header;
	uint64_t header_address;
	uint64_t code_address, code_offset, code_size; /* Of its largest executable segment. */
	fg_strings names;
	fg_export *exports;
	size_t export_capacity;
} fg_image;

bool fg_image_add(fg_image *image, fg_str name, fg_export symbol);

/* All zero if there is no such symbol. */
fg_export fg_image_find(const fg_image *image, const char *name);
void fg_image_free(fg_image *image);

#endif
