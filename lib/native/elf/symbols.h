/* The functions of one ELF file, by address. Start from {0}. */
#ifndef FG_NATIVE_ELF_SYMBOLS_H
#define FG_NATIVE_ELF_SYMBOLS_H

#include "lib/base/buffer.h"
#include "lib/base/ranges.h"
#include "lib/base/strings.h"
#include "lib/native/elf/elf_file.h"
#include "lib/native/elf/go_table.h"
#include "lib/native/elf/mini_debug.h"

typedef struct fg_symbol {
	const char *name; /* Mangled. Lasts while the table and its files do. */
	uint64_t start;
	bool sized;		   /* Otherwise it is taken to reach the next symbol. */
	bool global, weak, in_plt; /* A weak one is global too. */
} fg_symbol;

typedef struct fg_symbols {
	fg_symbol *items;
	size_t count, capacity;
	fg_ranges ranges;
	fg_strings made_names;
	fg_mini_debug mini;
} fg_symbols;

/* Reads symtab and dynsym of both files, Go's table or MiniDebugInfo in place of a missing symtab,
 * and names the PLT's entries. If memory runs out, the table is left empty. */
void fg_symbols_load(fg_symbols *symbols, const fg_elf_file *file, const fg_elf_file *debug,
		     const fg_go_table *go_table);

/* Of several names for one function, gives the one that a programmer would have written. */
const fg_symbol *fg_symbols_find(const fg_symbols *symbols, uint64_t address);

/* The name that perf gives to the function of `symbol`, which fg_symbols_find has returned. It is
 * demangled, and keeps a version such as @GLIBC_2.2.5. */
void fg_symbols_write_perf_name(const fg_symbols *symbols, const fg_symbol *symbol, fg_buffer *out);
void fg_symbols_free(fg_symbols *symbols);

#endif
