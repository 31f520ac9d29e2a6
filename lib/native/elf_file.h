/* An open ELF file, and the search for its separate debug file. */
#ifndef FG_NATIVE_ELF_FILE_H
#define FG_NATIVE_ELF_FILE_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>

#include "lib/native/debuginfod.h"
#include "lib/native/ranges.h"

enum {
	FG_ELF_LARGE_SECTIONS = 6
};

/* {0} is a file that is not there: it has no sections and no code. Files are read and never
 * mapped, so that one which is overwritten during a recording cannot raise SIGBUS. */
typedef struct fg_elf_file {
	Elf *elf;
	int fd;
	GElf_Ehdr header;
	GElf_Phdr *segments; /* The loaded ones. */
	size_t segment_count;
	void *inflated[FG_ELF_LARGE_SECTIONS]; /* Contents that libelf uses but does not own. */
} fg_elf_file;

/* Takes over `fd`, even on failure. */
bool fg_elf_open(fg_elf_file *file, int fd);
void fg_elf_close(fg_elf_file *file);

/* Looks by build-id under `debug_root`, then by debuglink around `path` and under `debug_root`.
 * A candidate counts only if its build-id or checksum matches. `symfs` goes before every path. */
bool fg_elf_open_debug_file(fg_elf_file *debug, const fg_elf_file *file, const char *path,
			    const char *symfs, const char *debug_root);

/* `servers` may be NULL. What they send counts only if its build-id matches. */
bool fg_elf_fetch_debug_file(fg_elf_file *debug, fg_debuginfod *servers, fg_str build_id);

/* The raw bytes, or none. They last while the file is open. */
fg_str fg_elf_build_id(const fg_elf_file *file);

/* NULL unless the section is there with contents. */
Elf_Scn *fg_elf_section(const fg_elf_file *file, const char *name, GElf_Shdr *header);

/* The address that the file's own tables use for the byte at `offset`. */
bool fg_elf_address_of(const fg_elf_file *file, uint64_t offset, uint64_t *address);

/* Bytes that the file does not hold read as zero. */
void fg_elf_read_code(const fg_elf_file *file, uint64_t address, uint8_t *code, size_t size);

/* NULL if there is no debug information. The caller ends it before closing the file. */
Dwarf *fg_elf_begin_dwarf(fg_elf_file *file, bool with_lines);

#endif
