#include "lib/native/dwarf/expression.h"

#include <dwarf.h>

#include "lib/base/array.h"
#include "tests/unit/support/unit.h"

enum {
	SP = 7,
	PC = 16
};

#define REFUSED UINT64_C(0xbad)
#define MINUS(small) (0x80 - (small)) /* As a signed LEB128. */
#define EVALUATE(pc, ...) evaluate(pc, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* The stack pointer is 0x1000, where the words 11 and 22 lie, and the CFA is 0x2000. */
static uint64_t evaluate(uint64_t pc, const uint8_t *code, size_t count)
{
	const uint64_t words[] = {11, 22}, cfa = 0x2000;
	fg_memory memory = {0x1000, (const uint8_t *)words, sizeof words,
			    .word_size = sizeof *words};
	fg_registers registers = {0};
	uint64_t result;

	fg_registers_set(&registers, SP, 0x1000);
	fg_registers_set(&registers, PC, pc);
	return fg_expression_evaluate((fg_str){(const char *)code, count}, &registers, &memory,
				      &cfa, &result)
		       ? result
		       : REFUSED;
}

static uint64_t plt_frame(uint64_t pc)
{
	return EVALUATE(pc, DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit11,
			DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus);
}

TEST(a_plt_entry_has_one_more_word_after_its_push)
{
	assert_int_equal(plt_frame(0x401a), 0x1008);
	assert_int_equal(plt_frame(0x401b), 0x1010);
}

TEST(memory_is_read_only_inside_the_copy)
{
	assert_int_equal(EVALUATE(0, DW_OP_breg7, 8, DW_OP_deref), 22);
	assert_int_equal(EVALUATE(0, DW_OP_breg7, 9, DW_OP_deref), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_breg7, MINUS(8), DW_OP_deref), REFUSED);
}

TEST(operands_keep_their_order_and_sign)
{
	assert_int_equal(EVALUATE(0, DW_OP_lit8, DW_OP_minus), 0x1ff8);
	assert_int_equal(EVALUATE(0, DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus), 4);
	assert_int_equal(EVALUATE(0, DW_OP_consts, MINUS(1), DW_OP_lit0, DW_OP_lt), 1);
	assert_int_equal(EVALUATE(0, DW_OP_const2s, 0xf8, 0xff, DW_OP_plus), 0x1ff8);
	assert_int_equal(EVALUATE(0, DW_OP_const4u, 1, 0, 0, 0x80), 0x80000001);
	assert_int_equal(EVALUATE(0, DW_OP_lit1, DW_OP_const1u, 64, DW_OP_shl), 0);
}

TEST(what_cannot_be_known_is_refused)
{
	uint8_t many[100];

	assert_int_equal(EVALUATE(0, DW_OP_breg3, 0), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_bregx, 100, 0), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_plus), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_lit1, DW_OP_lit1, DW_OP_bra, 2), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_const4u, 1, 2, 3), REFUSED);
	assert_int_equal(EVALUATE(0, DW_OP_breg7, 0x80), REFUSED);
	memset(many, DW_OP_lit1, sizeof many);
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
