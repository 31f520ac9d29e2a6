/* The DWARF expressions found in CFI: signal frames, the PLT, realigned stacks and assembly. */
#ifndef FG_NATIVE_EXPRESSION_H
#define FG_NATIVE_EXPRESSION_H

#include <elfutils/libdw.h>

#include "lib/native/arch.h"
#include "lib/native/memory.h"

typedef struct fg_expression {
	const Dwarf_Op *operations;
	size_t count;
} fg_expression;

/* False if it needs an unknown register, memory that was not copied, or a branch. */
bool fg_expression_evaluate(fg_expression expression, const fg_registers *registers,
			    fg_memory *memory, uint64_t cfa, uint64_t *result);

#endif
