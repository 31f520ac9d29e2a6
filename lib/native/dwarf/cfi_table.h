/* A section of call frame information, which has an entry for each function. libdw can read these
 * too, but on damaged ones it reads past the section, or asks for gigabytes. */
#ifndef FG_NATIVE_DWARF_CFI_TABLE_H
#define FG_NATIVE_DWARF_CFI_TABLE_H

#include "lib/base/cursor.h"
#include "lib/base/ranges.h"
#include "lib/native/elf/elf_file.h"

/* Bytes of the file, and the address that they have. */
typedef struct fg_placed_bytes {
	fg_str bytes;
	uint64_t address;
} fg_placed_bytes;

/* Start from {.file, .is_debug_frame}. The section is read at the first search. */
typedef struct fg_cfi_table {
	const fg_elf_file *file;
	bool is_debug_frame; /* Or else .eh_frame, which outlives stripping. */

	bool loaded;
	fg_placed_bytes section;
	fg_placed_bytes header; /* .eh_frame_hdr. */
	fg_str sorted;		/* The linker's index, in `header`; may be empty. */
	fg_ranges functions;	/* Ours, where that is missing. Items are offsets of entries. */
} fg_cfi_table;

/* One function's entry (an FDE), with what it shares with others (its CIE). It points into the
 * file's contents. */
typedef struct fg_cfi_entry {
	const fg_cfi_table *table;
	uint64_t start, end;
	uint64_t code_factor, data_factor, return_register;
	uint8_t address_encoding;
	bool signal_frame, has_augmentation_data;
	fg_cursor shared_instructions, instructions;
} fg_cfi_entry;

/* False if no sound entry covers `address`. */
bool fg_cfi_table_find(fg_cfi_table *table, uint64_t address, fg_cfi_entry *entry);
void fg_cfi_table_free(fg_cfi_table *table);

/* Takes an address off a cursor that is inside `entry`. */
uint64_t fg_cfi_entry_take_address(const fg_cfi_entry *entry, fg_cursor *cursor);

#endif
