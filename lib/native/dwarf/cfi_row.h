/* Runs the instructions of a function's CFI, to learn where its caller's registers are at one
 * address. That is a row, in DWARF's words. */
#ifndef FG_NATIVE_DWARF_CFI_ROW_H
#define FG_NATIVE_DWARF_CFI_ROW_H

#include "lib/native/arch/arch.h"
#include "lib/native/dwarf/cfi_table.h"

typedef enum fg_recovery_kind {
	FG_RECOVER_FROM_CFA,
	FG_RECOVER_FROM_REGISTER,
	FG_RECOVER_BY_EXPRESSION,
} fg_recovery_kind;

/* How to get one of the caller's values: a base plus `offset`, or an expression. */
typedef struct fg_recovery {
	uint8_t kind, target, base;
	bool in_memory; /* The result is the value's address. */
	uint64_t offset;
	fg_str expression;
} fg_recovery;

/* Registers that no sample has, such as those for vectors, all go by FG_MOST_REGISTERS. */
typedef struct fg_cfi_row {
	bool has_cfa;
	bool outermost; /* The return address is stated to be undefined. */
	uint8_t return_register;
	uint64_t saved; /* A bit for each of `registers` that is in use. */
	fg_recovery cfa, registers[FG_MOST_REGISTERS + 1];
} fg_cfi_row;

/* False if the instructions up to `address` are damaged or unknown. */
bool fg_cfi_row_at(const fg_cfi_entry *entry, uint64_t address, fg_cfi_row *row);

#endif
