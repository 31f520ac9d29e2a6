/* The running kernel's functions, from text in the form of /proc/kallsyms. Start from {0}. */
#ifndef FG_NATIVE_KERNEL_KALLSYMS_H
#define FG_NATIVE_KERNEL_KALLSYMS_H

#include <stdio.h>

#include "lib/base/buffer.h"

#define FG_MODULE_KERNEL "[kernel.kallsyms]"

typedef struct fg_kernel_symbols {
	struct fg_kernel_symbol *items;
	size_t count, capacity;
	fg_buffer names;
	bool prefers_last;
} fg_kernel_symbols;

/* Where the kernel hides its addresses, or memory runs out, the table stays empty. */
void fg_kernel_symbols_load(fg_kernel_symbols *symbols, FILE *text);

/* The function's name, or NULL. `*module` is FG_MODULE_KERNEL or "[name]" in either case. */
const char *fg_kernel_symbols_find(const fg_kernel_symbols *symbols, uint64_t address,
				   const char **module);

/* Of several names for one function, finds the last in the list from now on, as perf does. */
void fg_kernel_symbols_prefer_last(fg_kernel_symbols *symbols);

/* Where the symbol of this name starts, or 0. It searches the whole table. */
uint64_t fg_kernel_symbols_address(const fg_kernel_symbols *symbols, const char *name);
void fg_kernel_symbols_free(fg_kernel_symbols *symbols);

#endif
