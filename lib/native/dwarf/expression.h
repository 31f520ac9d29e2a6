/* The DWARF expressions found in CFI: signal frames, the PLT, realigned stacks and assembly. */
#ifndef FG_NATIVE_DWARF_EXPRESSION_H
#define FG_NATIVE_DWARF_EXPRESSION_H

#include "lib/base/str.h"
#include "lib/native/arch/arch.h"
#include "lib/native/arch/stack_copy.h"

/* It starts with `*cfa` on its stack, unless that is NULL. False if it is damaged, or needs an
 * unknown register, memory that was not copied, or a branch. */
bool fg_expression_evaluate(fg_str expression, const fg_registers *registers, fg_memory *memory,
			    const uint64_t *cfa, uint64_t *result);

#endif
