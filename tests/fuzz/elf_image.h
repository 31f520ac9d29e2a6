/* Wraps bytes in a sound ELF file, so that the fuzzer's time goes to our code and not libelf's. */
#ifndef FG_TESTS_FUZZ_ELF_IMAGE_H
#define FG_TESTS_FUZZ_ELF_IMAGE_H

#include <elf.h>

#include "lib/base/str.h"

enum {
	IMAGE_CODE = 0x1000 /* The address of the first section, and its offset in the file. */
};

typedef struct image_section {
	const char *name;
	uint32_t type;
	fg_str bytes;
} image_section;

/* Returns a descriptor for a file of just these bytes. */
int elf_image_of(fg_str bytes);

/* Returns a descriptor. Only the first section is loaded. A symbol table's names are the section
 * that follows it. */
int elf_image_make(unsigned machine, const image_section *sections, size_t count);

#endif
