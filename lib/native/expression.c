#include "lib/native/expression.h"

#include <dwarf.h>

enum {
	DEEPEST = 32
};

typedef struct machine {
	uint64_t stack[DEEPEST];
	size_t depth;
	const fg_registers *registers;
	fg_memory *memory;
	uint64_t cfa;
} machine;

static bool push(machine *m, uint64_t value)
{
	if (m->depth == DEEPEST)
		return false;
	m->stack[m->depth++] = value;
	return true;
}

static bool pop(machine *m, uint64_t *value)
{
	if (m->depth == 0)
		return false;
	*value = m->stack[--m->depth];
	return true;
}

static bool push_register(machine *m, uint64_t number, uint64_t offset)
{
	uint64_t value;

	return fg_registers_get(m->registers, number, &value) && push(m, value + offset);
}

static bool pick(machine *m, uint64_t below_top)
{
	return below_top < m->depth && push(m, m->stack[m->depth - 1 - below_top]);
}

static bool run_binary(machine *m, uint8_t atom, uint64_t a, uint64_t b)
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

static bool run(machine *m, const Dwarf_Op *operation)
{
	uint8_t atom = operation->atom;
	uint64_t a, b;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return push(m, atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return push(m, operation->number);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return push_register(m, atom - DW_OP_breg0, operation->number);
	switch (atom) {
	case DW_OP_nop:
	case DW_OP_stack_value:
		return true;
	case DW_OP_bregx:
		return push_register(m, operation->number, operation->number2);
	case DW_OP_call_frame_cfa:
		return push(m, m->cfa);
	case DW_OP_dup:
		return pick(m, 0);
	case DW_OP_over:
		return pick(m, 1);
	case DW_OP_pick:
		return pick(m, operation->number);
	case DW_OP_drop:
		return pop(m, &a);
	case DW_OP_deref:
		return pop(m, &a) && fg_memory_read(m->memory, a, &b) && push(m, b);
	case DW_OP_plus_uconst:
		return pop(m, &a) && push(m, a + operation->number);
	case DW_OP_neg:
		return pop(m, &a) && push(m, -a);
	case DW_OP_not:
		return pop(m, &a) && push(m, ~a);
	default:
		return pop(m, &b) && pop(m, &a) && run_binary(m, atom, a, b);
	}
}

bool fg_expression_evaluate(fg_expression expression, const fg_registers *registers,
			    fg_memory *memory, uint64_t cfa, uint64_t *result)
{
	machine m = {.registers = registers, .memory = memory, .cfa = cfa};

	for (size_t i = 0; i < expression.count; i++)
		if (!run(&m, &expression.operations[i]))
			return false;
	return pop(&m, result);
}
