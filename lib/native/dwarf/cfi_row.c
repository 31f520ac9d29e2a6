#include "lib/native/dwarf/cfi_row.h"

#include <dwarf.h>

enum {
	OPERAND_BITS = 0x3f, /* Three instructions have an operand in their first byte. */
	MOST_REMEMBERED = 16,
	NEGATE_RA_STATE_WITH_PC = 0x2c, /* aarch64's, which older headers lack. */
};

typedef struct cfi_machine {
	const fg_cfi_entry *entry;
	fg_cursor code;
	uint64_t location;
	fg_cfi_row *row;
	const fg_cfi_row *initial; /* NULL while the shared instructions make it. */
	/* A ring of MOST_REMEMBERED, since assembly may remember rows and never restore them. */
	fg_cfi_row *remembered;
	size_t depth, restorable;
} cfi_machine;

static uint8_t register_of(uint64_t number)
{
	return number < FG_MOST_REGISTERS ? (uint8_t)number : FG_MOST_REGISTERS;
}

/* NULL says that the register is not saved. */
static void set_register(cfi_machine *m, uint64_t number, const fg_recovery *recovery)
{
	const uint8_t target = register_of(number);
	fg_cfi_row *row = m->row;

	row->outermost &= number != m->entry->return_register;
	row->saved &= ~(UINT64_C(1) << target);
	if (recovery) {
		row->saved |= UINT64_C(1) << target;
		row->registers[target] = *recovery;
		row->registers[target].target = target;
	}
}

static void set_offset(cfi_machine *m, uint64_t number, uint64_t factored, bool in_memory)
{
	set_register(m, number,
		     &(fg_recovery){.kind = FG_RECOVER_FROM_CFA,
				    .in_memory = in_memory,
				    .offset = factored * m->entry->data_factor});
}

static bool restore_register(cfi_machine *m, uint64_t number)
{
	const uint8_t target = register_of(number);

	if (!m->initial)
		return false;
	set_register(m, number,
		     m->initial->saved >> target & 1 ? &m->initial->registers[target] : NULL);
	if (number == m->entry->return_register)
		m->row->outermost = m->initial->outermost;
	return true;
}

/* The instructions whose first operand is the register that they describe. */
static bool describe_register(cfi_machine *m, uint8_t opcode)
{
	fg_cursor *code = &m->code;
	const uint64_t number = fg_cursor_uleb(code);

	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_val_offset:
		set_offset(m, number, fg_cursor_uleb(code), opcode == DW_CFA_offset_extended);
		return true;
	case DW_CFA_offset_extended_sf:
	case DW_CFA_val_offset_sf:
		set_offset(m, number, fg_cursor_sleb(code), opcode == DW_CFA_offset_extended_sf);
		return true;
	case DW_CFA_GNU_negative_offset_extended:
		set_offset(m, number, -fg_cursor_uleb(code), true);
		return true;
	case DW_CFA_register:
		set_register(m, number,
			     &(fg_recovery){.kind = FG_RECOVER_FROM_REGISTER,
					    .base = register_of(fg_cursor_uleb(code))});
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		set_register(m, number,
			     &(fg_recovery){.kind = FG_RECOVER_BY_EXPRESSION,
					    .in_memory = opcode == DW_CFA_expression,
					    .expression = fg_cursor_block(code)});
		return true;
	/* The ABI decides which registers survive a call, so these two differ only in one. */
	case DW_CFA_same_value:
	case DW_CFA_undefined:
		set_register(m, number, NULL);
		if (number == m->entry->return_register)
			m->row->outermost = opcode == DW_CFA_undefined;
		return true;
	case DW_CFA_restore_extended:
		return restore_register(m, number);
	default:
		return false;
	}
}

static void describe_cfa(cfi_machine *m, uint8_t opcode)
{
	const bool has_both = opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf;
	fg_recovery *cfa = &m->row->cfa;

	if (opcode == DW_CFA_def_cfa_expression) {
		*cfa = (fg_recovery){.kind = FG_RECOVER_BY_EXPRESSION,
				     .expression = fg_cursor_block(&m->code)};
		m->row->has_cfa = true;
		return;
	}
	if (has_both)
		*cfa = (fg_recovery){.kind = FG_RECOVER_FROM_REGISTER};
	if (has_both || opcode == DW_CFA_def_cfa_register)
		cfa->base = register_of(fg_cursor_uleb(&m->code));
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		cfa->offset = fg_cursor_uleb(&m->code);
	else if (opcode != DW_CFA_def_cfa_register)
		cfa->offset = fg_cursor_sleb(&m->code) * m->entry->data_factor;
	/* Half of the pair cannot amend an expression. */
	m->row->has_cfa = cfa->kind == FG_RECOVER_FROM_REGISTER;
}

static bool advance(cfi_machine *m, uint64_t factored)
{
	m->location += factored * m->entry->code_factor;
	return m->initial != NULL;
}

static bool run_instruction(cfi_machine *m)
{
	const uint8_t opcode = (uint8_t)fg_cursor_unsigned(&m->code, 1);

	switch (opcode > OPERAND_BITS ? opcode & ~OPERAND_BITS : opcode) {
	case DW_CFA_advance_loc:
		return advance(m, opcode & OPERAND_BITS);
	case DW_CFA_advance_loc1:
		return advance(m, fg_cursor_unsigned(&m->code, 1));
	case DW_CFA_advance_loc2:
		return advance(m, fg_cursor_unsigned(&m->code, 2));
	case DW_CFA_advance_loc4:
		return advance(m, fg_cursor_unsigned(&m->code, 4));
	case DW_CFA_set_loc:
		m->location = fg_cfi_entry_take_address(m->entry, &m->code);
		return m->initial != NULL;
	case DW_CFA_offset:
		set_offset(m, opcode & OPERAND_BITS, fg_cursor_uleb(&m->code), true);
		return true;
	case DW_CFA_restore:
		return restore_register(m, opcode & OPERAND_BITS);
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		describe_cfa(m, opcode);
		return true;
	case DW_CFA_remember_state:
		m->remembered[m->depth++ % MOST_REMEMBERED] = *m->row;
		m->restorable += m->restorable < MOST_REMEMBERED;
		return true;
	case DW_CFA_restore_state:
		if (m->restorable == 0)
			return false;
		m->restorable--;
		*m->row = m->remembered[--m->depth % MOST_REMEMBERED];
		return true;
	case DW_CFA_GNU_args_size:
		fg_cursor_uleb(&m->code);
		return true;
	case DW_CFA_nop:
	/* On aarch64 these two say that the link is signed. We strip it anyway. */
	case DW_CFA_GNU_window_save:
	case NEGATE_RA_STATE_WITH_PC:
		return true;
	default:
		return describe_register(m, opcode);
	}
}

/* Changes `row`. */
static bool run(const fg_cfi_entry *entry, fg_cursor code, const fg_cfi_row *initial,
		uint64_t address, fg_cfi_row *row)
{
	fg_cfi_row remembered[MOST_REMEMBERED];
	cfi_machine m = {entry, code, entry->start, row, initial, .remembered = remembered};

	while (m.code.rest.len > 0 && m.location <= address)
		if (!run_instruction(&m))
			return false;
	return !m.code.failed;
}

bool fg_cfi_row_at(const fg_cfi_entry *entry, uint64_t address, fg_cfi_row *row)
{
	fg_cfi_row initial = {.return_register = register_of(entry->return_register)};

	if (!run(entry, entry->shared_instructions, NULL, address, &initial))
		return false;
	*row = initial;
	return run(entry, entry->instructions, &initial, address, row);
}
