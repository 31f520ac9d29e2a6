/* The table of functions that Go's runtime keeps for its own tracebacks, which outlives stripping.
 * It is read in the form of Go 1.18 and later. */
#ifndef FG_NATIVE_ELF_GO_TABLE_H
#define FG_NATIVE_ELF_GO_TABLE_H

#include "lib/native/elf/elf_file.h"
#include "lib/native/elf/source_line.h"

/* {0} is an empty table. It points into its file. */
typedef struct fg_go_table {
	const uint8_t *bytes;
	size_t size, count;
	uint64_t text;				     /* The address that functions count from. */
	uint64_t names, units, files, deltas, index; /* Offsets of its parts. */
	unsigned instruction_size;
} fg_go_table;

typedef struct fg_go_function {
	const char *name; /* NULL if the table is damaged. */
	uint64_t start, end;
} fg_go_function;

/* Leaves the table empty unless the file has one in a known form. */
void fg_go_table_open(fg_go_table *table, const fg_elf_file *file);
fg_go_function fg_go_table_function(const fg_go_table *table, size_t number);

/* How many bytes lie on the stack below the return address when `address` is reached. */
bool fg_go_table_frame_size(const fg_go_table *table, uint64_t address, uint32_t *size);

/* The line of the code itself, which may be that of a function inlined there. */
fg_source_line fg_go_table_source(const fg_go_table *table, uint64_t address);

#endif
