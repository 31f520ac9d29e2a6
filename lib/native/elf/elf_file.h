/* An open ELF file. The bytes that it gives out last until it is closed.
 *
 * The rest of this folder finds the names in one: in its symbol tables, in Go's own table, or in
 * the compressed symbols of .gnu_debugdata. A stripped binary may have them in a separate debug
 * file, which debug_file.c looks for on this machine and debuginfod.c asks a server for. */
#ifndef FG_NATIVE_ELF_ELF_FILE_H
#define FG_NATIVE_ELF_ELF_FILE_H

#include <elfutils/libdw.h>
#include <errno.h>
#include <gelf.h>
#include <stdbool.h>

#include "lib/base/str.h"

enum {
	FG_ELF_OWN_SECTIONS = 10
};

/* {0} is a file that is not there: it has no sections and no code. Files are read and never
 * mapped, so that one which is overwritten during a recording cannot raise SIGBUS. */
typedef struct fg_elf_file {
	Elf *elf;
	int fd;
	GElf_Ehdr header;
	GElf_Phdr *segments; /* The loaded ones. */
	size_t segment_count;
	void *own_contents[FG_ELF_OWN_SECTIONS]; /* Of sections. libelf uses them. */
} fg_elf_file;

/* Takes over `fd`, even on failure. */
bool fg_elf_open(fg_elf_file *file, int fd);
void fg_elf_close(fg_elf_file *file);

/* The raw bytes, or none. */
fg_str fg_elf_build_id(const fg_elf_file *file);

/* NULL unless the section is there with contents. */
Elf_Scn *fg_elf_section(const fg_elf_file *file, const char *name, GElf_Shdr *header);
bool fg_elf_has_section(const fg_elf_file *file, const char *name);

/* These three give no bytes for what is missing or cannot be read. `address` may be NULL. */
fg_str fg_elf_section_bytes(const fg_elf_file *file, const char *name, uint64_t *address);
fg_str fg_elf_debug_frame(const fg_elf_file *file); /* Unpacked. */
/* From `address` to the end of its segment, but no more than `most`. */
fg_str fg_elf_loaded_bytes(const fg_elf_file *file, uint64_t address, uint64_t most);

/* The address that the file's own tables use for the byte at `offset`. */
bool fg_elf_address_of(const fg_elf_file *file, uint64_t offset, uint64_t *address);

/* Bytes that the file does not hold read as zero. */
void fg_elf_read_code(const fg_elf_file *file, uint64_t address, uint8_t *code, size_t size);

/* NULL if there is no debug information. The caller ends it before closing the file. */
Dwarf *fg_elf_begin_dwarf(fg_elf_file *file, bool with_lines);

/* errno is the only trace of many a failed allocation in libelf and libdw, so a look for a file
 * that need not exist must not wipe it. */
static inline void fg_elf_keep_shortage(int errno_before)
{
	if (errno_before == ENOMEM)
		errno = ENOMEM;
}

#endif
