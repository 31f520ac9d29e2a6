#include "lib/native/dwarf/expression.h"

#include <dwarf.h>

#include "lib/base/cursor.h"

enum {
	DEEPEST = 32
};

typedef struct stack_machine {
	uint64_t stack[DEEPEST];
	size_t depth;
	const fg_registers *registers;
	fg_memory *memory;
	fg_cursor code;
} stack_machine;

static bool push(stack_machine *m, uint64_t value)
{
	if (m->depth == DEEPEST)
		return false;
	m->stack[m->depth++] = value;
	return true;
}

static bool pop(stack_machine *m, uint64_t *value)
{
	if (m->depth == 0)
		return false;
	*value = m->stack[--m->depth];
	return true;
}

static bool push_register(stack_machine *m, uint64_t number)
{
	const uint64_t offset = fg_cursor_sleb(&m->code);
	uint64_t value;

	return fg_registers_get(m->registers, number, &value) && push(m, value + offset);
}

static bool pick(stack_machine *m, uint64_t below_top)
{
	return below_top < m->depth && push(m, m->stack[m->depth - 1 - below_top]);
}

static bool run_binary(stack_machine *m, uint8_t atom, uint64_t a, uint64_t b)
{
	switch (atom) {
	case DW_OP_swap:
		return push(m, b) && push(m, a);
	case DW_OP_plus:
		return push(m, a + b);
	case DW_OP_minus:
		return push(m, a - b);
	case DW_OP_mul:
		return push(m, a * b);
	case DW_OP_and:
		return push(m, a & b);
	case DW_OP_or:
		return push(m, a | b);
	case DW_OP_xor:
		return push(m, a ^ b);
	case DW_OP_shl:
		return push(m, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(m, b < 64 ? a >> b : 0);
	case DW_OP_eq:
		return push(m, a == b);
	case DW_OP_ne:
		return push(m, a != b);
	case DW_OP_lt:
		return push(m, (int64_t)a < (int64_t)b);
	case DW_OP_le:
		return push(m, (int64_t)a <= (int64_t)b);
	case DW_OP_gt:
		return push(m, (int64_t)a > (int64_t)b);
	case DW_OP_ge:
		return push(m, (int64_t)a >= (int64_t)b);
	default:
		return false;
	}
}

/* From DW_OP_const1u to DW_OP_consts, they come in pairs of an unsigned and a signed one. */
static uint64_t take_constant(fg_cursor *code, uint8_t atom)
{
	const bool is_signed = (atom - DW_OP_const1u) % 2;
	const size_t size = (size_t)1 << (atom - DW_OP_const1u) / 2;

	if (atom >= DW_OP_constu)
		return fg_cursor_leb(code, is_signed);
	return is_signed ? fg_cursor_signed(code, size) : fg_cursor_unsigned(code, size);
}

static bool run(stack_machine *m)
{
	const uint8_t atom = (uint8_t)fg_cursor_unsigned(&m->code, 1);
	uint64_t a, b;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return push(m, atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return push(m, take_constant(&m->code, atom));
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return push_register(m, atom - DW_OP_breg0);
	switch (atom) {
	case DW_OP_nop:
	case DW_OP_stack_value:
		return true;
	case DW_OP_bregx:
		return push_register(m, fg_cursor_uleb(&m->code));
	case DW_OP_dup:
		return pick(m, 0);
	case DW_OP_over:
		return pick(m, 1);
	case DW_OP_pick:
		return pick(m, fg_cursor_unsigned(&m->code, 1));
	case DW_OP_drop:
		return pop(m, &a);
	case DW_OP_deref:
		return pop(m, &a) && fg_memory_read(m->memory, a, &b) && push(m, b);
	case DW_OP_plus_uconst:
		return pop(m, &a) && push(m, a + fg_cursor_uleb(&m->code));
	case DW_OP_neg:
		return pop(m, &a) && push(m, -a);
	case DW_OP_not:
		return pop(m, &a) && push(m, ~a);
	default:
		return pop(m, &b) && pop(m, &a) && run_binary(m, atom, a, b);
	}
}

bool fg_expression_evaluate(fg_str expression, const fg_registers *registers, fg_memory *memory,
			    const uint64_t *cfa, uint64_t *result)
{
	stack_machine m = {.registers = registers, .memory = memory, .code = {.rest = expression}};

	if (cfa)
		push(&m, *cfa);
	while (m.code.rest.len > 0)
		if (!run(&m))
			return false;
	return !m.code.failed && pop(&m, result);
}
