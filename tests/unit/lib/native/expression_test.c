#include "lib/native/expression.h"

#include <dwarf.h>

#include "lib/base/array.h"
#include "tests/unit/support/unit.h"

enum {
	SP = 7,
	PC = 16
};

#define REFUSED UINT64_C(0xbad)
#define OP(name, operand)                                                                          \
	{                                                                                          \
		.atom = DW_OP_##name, .number = (operand)                                          \
	}
#define EVALUATE(pc, ...)                                                                          \
	evaluate(pc, (Dwarf_Op[]){__VA_ARGS__},                                                    \
		 sizeof((Dwarf_Op[]){__VA_ARGS__}) / sizeof(Dwarf_Op))

/* The stack pointer is 0x1000, where the words 11 and 22 lie, and the CFA is 0x2000. */
static uint64_t evaluate(uint64_t pc, const Dwarf_Op *operations, size_t count)
{
	const uint64_t words[] = {11, 22};
	fg_memory memory = {0x1000, (const uint8_t *)words, sizeof words,
			    .word_size = sizeof *words};
	fg_registers registers = {0};
	uint64_t result;

	fg_registers_set(&registers, SP, 0x1000);
	fg_registers_set(&registers, PC, pc);
	return fg_expression_evaluate((fg_expression){operations, count}, &registers, &memory,
				      0x2000, &result)
		       ? result
		       : REFUSED;
}

static uint64_t plt_frame(uint64_t pc)
{
	return EVALUATE(pc, OP(breg7, 8), OP(breg16, 0), OP(lit15, 0), OP(and, 0), OP(lit11, 0),
			OP(ge, 0), OP(lit3, 0), OP(shl, 0), OP(plus, 0));
}

TEST(a_plt_entry_has_one_more_word_after_its_push)
{
	assert_int_equal(plt_frame(0x401a), 0x1008);
	assert_int_equal(plt_frame(0x401b), 0x1010);
}

TEST(memory_is_read_only_inside_the_copy)
{
	assert_int_equal(EVALUATE(0, OP(breg7, 8), OP(deref, 0)), 22);
	assert_int_equal(EVALUATE(0, OP(breg7, 9), OP(deref, 0)), REFUSED);
	assert_int_equal(EVALUATE(0, OP(breg7, -8), OP(deref, 0)), REFUSED);
}

TEST(operands_keep_their_order_and_sign)
{
	assert_int_equal(EVALUATE(0, OP(call_frame_cfa, 0), OP(lit8, 0), OP(minus, 0)), 0x1ff8);
	assert_int_equal(EVALUATE(0, OP(lit1, 0), OP(lit5, 0), OP(swap, 0), OP(minus, 0)), 4);
	assert_int_equal(EVALUATE(0, OP(consts, -1), OP(lit0, 0), OP(lt, 0)), 1);
	assert_int_equal(EVALUATE(0, OP(lit1, 0), OP(const1u, 64), OP(shl, 0)), 0);
}

TEST(what_cannot_be_known_is_refused)
{
	Dwarf_Op many[100];

	assert_int_equal(EVALUATE(0, OP(breg3, 0)), REFUSED);
	assert_int_equal(EVALUATE(0, OP(bregx, 1000)), REFUSED);
	assert_int_equal(EVALUATE(0, OP(lit1, 0), OP(plus, 0)), REFUSED);
	assert_int_equal(EVALUATE(0, OP(lit1, 0), OP(lit1, 0), OP(bra, 2)), REFUSED);
	for (size_t i = 0; i < FG_COUNT_OF(many); i++)
		many[i] = (Dwarf_Op)OP(lit1, 0);
	assert_int_equal(evaluate(0, many, FG_COUNT_OF(many)), REFUSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plt_entry_has_one_more_word_after_its_push),
		cmocka_unit_test(memory_is_read_only_inside_the_copy),
		cmocka_unit_test(operands_keep_their_order_and_sign),
		cmocka_unit_test(what_cannot_be_known_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
