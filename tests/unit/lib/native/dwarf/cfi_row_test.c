#include "lib/native/dwarf/cfi_row.h"

#include <dwarf.h>

#include "tests/unit/support/unit.h"

enum {
	FP = 6,
	SP = 7,
	PC = 16,
	START = 0x1000,
};

#define HUGE_NUMBER 0xff, 0xff, 0xff, 0x3f
#define RUN(row, offset, ...)                                                                      \
	run(row, offset, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* A function of x86-64, which begins with its return address on top of the stack. */
static bool run(fg_cfi_row *row, uint64_t offset, const uint8_t *code, size_t size)
{
	static const uint8_t shared[] = {DW_CFA_def_cfa, SP, 8, DW_CFA_offset | PC, 1};
	const fg_cfi_entry entry = {
		.start = START,
		.code_factor = 1,
		.data_factor = (uint64_t)-8,
		.return_register = PC,
		.shared_instructions.rest = {(const char *)shared, sizeof shared},
		.instructions.rest = {(const char *)code, size}};

	return fg_cfi_row_at(&entry, START + offset, row);
}

TEST(a_row_holds_from_its_address_to_the_next)
{
	static const uint8_t code[] = {DW_CFA_advance_loc | 1,
				       DW_CFA_def_cfa_offset,
				       16,
				       DW_CFA_offset | FP,
				       2,
				       DW_CFA_advance_loc1,
				       3,
				       DW_CFA_remember_state,
				       DW_CFA_def_cfa_offset,
				       8,
				       DW_CFA_restore | FP,
				       DW_CFA_advance_loc2,
				       1,
				       0,
				       DW_CFA_restore_state};
	static const bool has_pushed[] = {false, true, true, true, false, true};
	fg_cfi_row row;

	for (size_t offset = 0; offset < sizeof has_pushed; offset++) {
		assert_true(run(&row, offset, code, sizeof code));
		assert_int_equal(row.cfa.offset, has_pushed[offset] ? 16 : 8);
		assert_int_equal(row.saved, 1 << PC | has_pushed[offset] << FP);
	}
	assert_int_equal(row.registers[FP].offset, -16);
}

TEST(only_an_undefined_return_address_begins_a_thread)
{
	fg_cfi_row row;

	assert_true(RUN(&row, 0, DW_CFA_undefined, PC) && row.outermost);
	assert_true(RUN(&row, 0, DW_CFA_undefined, FP) && !row.outermost);
	assert_true(RUN(&row, 0, DW_CFA_undefined, PC, DW_CFA_restore | PC) && !row.outermost);
	/* glibc's rawmemchr for aarch64 returns through x15, and says no more about it. */
	assert_true(fg_cfi_row_at(&(fg_cfi_entry){.return_register = 15}, 0, &row));
	assert_false(row.outermost);
}

TEST(both_ways_to_sign_the_link_are_passed_over)
{
	fg_cfi_row row;

	assert_true(RUN(&row, 0, 0x2d, 0x2c, DW_CFA_def_cfa_offset, 32));
	assert_int_equal(row.cfa.offset, 32);
}

TEST(an_instruction_that_is_cut_short_is_refused)
{
	fg_cfi_row row;

	assert_false(RUN(&row, 9, DW_CFA_advance_loc1));
	assert_false(RUN(&row, 9, DW_CFA_offset | FP));
	assert_false(RUN(&row, 9, DW_CFA_offset_extended_sf, FP));
	assert_false(RUN(&row, 9, DW_CFA_def_cfa_offset, 0x80));
	assert_false(RUN(&row, 9, DW_CFA_val_expression, FP));
	assert_false(RUN(&row, 9, DW_CFA_def_cfa_expression, 2, DW_OP_lit0));
}

TEST(a_huge_register_number_is_no_known_register)
{
	fg_cfi_row row;

	assert_true(RUN(&row, 0, DW_CFA_offset_extended, HUGE_NUMBER, 2));
	assert_int_equal(row.saved, 1 << PC | UINT64_C(1) << FG_MOST_REGISTERS);
	assert_true(RUN(&row, 0, DW_CFA_def_cfa_register, 0x80 | SP, 2));
	assert_int_equal(row.cfa.base, FG_MOST_REGISTERS);
}

TEST(rows_are_remembered_in_fixed_room)
{
	uint8_t code[2000];
	fg_cfi_row row;

	memset(code, DW_CFA_remember_state, 1000);
	memset(code + 1000, DW_CFA_restore_state, 1000);
	assert_true(run(&row, 0, code, 1010));
	assert_int_equal(row.cfa.offset, 8);
	assert_false(run(&row, 0, code, sizeof code));
	assert_false(RUN(&row, 0, DW_CFA_restore_state));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_holds_from_its_address_to_the_next),
		cmocka_unit_test(only_an_undefined_return_address_begins_a_thread),
		cmocka_unit_test(both_ways_to_sign_the_link_are_passed_over),
		cmocka_unit_test(an_instruction_that_is_cut_short_is_refused),
		cmocka_unit_test(a_huge_register_number_is_no_known_register),
		cmocka_unit_test(rows_are_remembered_in_fixed_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
