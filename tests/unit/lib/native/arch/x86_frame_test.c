#include "lib/native/arch/x86_frame.h"

#include "lib/base/str.h"
#include "tests/unit/support/unit.h"

#define PUSH_FP "\x55"
#define LINK "\x48\x89\xe5"
#define ENTER PUSH_FP LINK
#define LEAVE "\xc9\xc3"
#define POP_FP "\x5d"
#define RETURN "\xc3"
#define PUSH "\x53"
#define POP "\x5b"
#define SUB_32 "\x48\x83\xec\x20"
#define ALIGN_64 "\x48\x83\xe4\xc0"
#define ALLOCA "\x48\x29\xc4"
#define BRANCH "\x74\x00"
#define CALL "\xe8\0\0\0\0"
#define LOAD_OF_OPCODES "\x48\xb8\x55\x55\x48\x29\xc4\xc3\xc3\xc3"

#define SIZE_AT_CALL(before, after)                                                                \
	fg_x86_frame_size((const uint8_t *)(before CALL after), sizeof(before CALL after) - 1,     \
			  sizeof(before CALL) - 2)

static void expect_size(fg_frame_size size, uint64_t least, uint64_t slack)
{
	assert_true(size.is_known);
	assert_int_equal(size.least, least);
	assert_int_equal(size.slack, slack);
}

TEST(a_frame_holds_its_saved_registers_variables_and_arguments)
{
	expect_size(SIZE_AT_CALL(ENTER PUSH SUB_32 LOAD_OF_OPCODES, LEAVE), 40, 0);
	expect_size(SIZE_AT_CALL(ENTER SUB_32 BRANCH PUSH PUSH, POP POP BRANCH LEAVE), 48, 0);
	expect_size(SIZE_AT_CALL(ENTER PUSH BRANCH POP POP_FP RETURN, LEAVE), 8, 0);
	expect_size(SIZE_AT_CALL(ENTER PUSH ALIGN_64 SUB_32, LEAVE), 40, 56);
}

TEST(a_frame_that_may_have_another_size_has_none)
{
	assert_false(SIZE_AT_CALL(ENTER ALLOCA, LEAVE).is_known);
	assert_false(SIZE_AT_CALL(ENTER BRANCH, ALLOCA BRANCH LEAVE).is_known);
	assert_false(SIZE_AT_CALL(ENTER BRANCH SUB_32 BRANCH, LEAVE).is_known);
	assert_false(SIZE_AT_CALL(ENTER SUB_32 "\x75\xfa", LEAVE).is_known); /* A loop of probes. */
	assert_false(SIZE_AT_CALL(PUSH SUB_32, LEAVE).is_known);
	assert_false(SIZE_AT_CALL(ENTER, "\x06" LEAVE).is_known); /* No instruction. */
}

static size_t read_text(void *context, uint64_t address, uint8_t *code, size_t size)
{
	const fg_str *text = context;

	if (address >= text->len)
		return 0;
	size = size < text->len - address ? size : text->len - address;
	memcpy(code, text->data + address, size);
	return size;
}

#define SHAPE_OF(code) fg_x86_shape_ahead(read_text, &(fg_str){code, sizeof(code) - 1}, 0, true)

TEST(the_code_ahead_shows_whether_the_frame_is_linked)
{
	assert_int_equal(SHAPE_OF(LOAD_OF_OPCODES ENTER), FG_SHAPE_BARE);
	assert_int_equal(SHAPE_OF(LINK CALL), FG_SHAPE_PUSHED);
	assert_int_equal(SHAPE_OF(LOAD_OF_OPCODES LEAVE), FG_SHAPE_LINKED);
	assert_int_equal(SHAPE_OF(BRANCH RETURN), FG_SHAPE_BARE);
	assert_int_equal(SHAPE_OF(CALL POP RETURN), FG_SHAPE_UNLINKED);
	assert_int_equal(SHAPE_OF(CALL ENTER), FG_SHAPE_UNKNOWN);
	assert_int_equal(SHAPE_OF(POP POP RETURN), FG_SHAPE_UNLINKED);
	assert_int_equal(SHAPE_OF("\x74\x02\xeb\xfc" RETURN), FG_SHAPE_BARE); /* Out of a loop. */
	assert_int_equal(SHAPE_OF("\xeb\xfe"), FG_SHAPE_UNKNOWN);	      /* An endless one. */
	assert_int_equal(SHAPE_OF("\xff\xe0" RETURN), FG_SHAPE_UNKNOWN);      /* jmp *%rax */
	assert_int_equal(SHAPE_OF("\x48"), FG_SHAPE_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_holds_its_saved_registers_variables_and_arguments),
		cmocka_unit_test(a_frame_that_may_have_another_size_has_none),
		cmocka_unit_test(the_code_ahead_shows_whether_the_frame_is_linked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
