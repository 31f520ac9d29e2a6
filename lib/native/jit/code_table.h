/* Which generated code lies where, at one moment. Start from {0}. */
#ifndef FG_NATIVE_JIT_CODE_TABLE_H
#define FG_NATIVE_JIT_CODE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fg_jit_code {
	uint64_t start, size;
	uint64_t order;		       /* When it came: a time, or a position in a perf map. */
	uint32_t name;		       /* The owner's number for it. */
	uint32_t first_row, row_count; /* Of the owner's line table. */
	bool replaces;		       /* It lies where code of another name lay before. */
} fg_jit_code;

typedef struct fg_jit_table {
	void *root;
} fg_jit_table;

/* Covers what was there. The code must not be empty or wrap around. False if memory ran out. */
bool fg_jit_table_put(fg_jit_table *table, fg_jit_code code);

/* Drops the unbroken part of some code that holds `address`. */
void fg_jit_table_drop(fg_jit_table *table, uint64_t address);

/* The result lasts until the next change. */
const fg_jit_code *fg_jit_table_find(const fg_jit_table *table, uint64_t address);
void fg_jit_table_free(fg_jit_table *table);

#endif
