#include "lib/native/kernel/names.h"
#include "tests/unit/support/unit.h"

TEST(memory_without_a_file_is_anonymous)
{
	assert_true(fg_kernel_is_anonymous(FG_STR("")));
	assert_true(fg_kernel_is_anonymous(FG_STR("//anon")));
	assert_true(fg_kernel_is_anonymous(FG_STR("[heap]")));
	assert_true(fg_kernel_is_anonymous(FG_STR("/dev/zero (deleted)")));
	assert_false(fg_kernel_is_anonymous(FG_STR("[vdso]")));
	assert_false(fg_kernel_is_anonymous(FG_STR("/usr/bin/anon")));
}

TEST(every_way_into_exec_is_a_transition)
{
	assert_true(fg_kernel_is_in_transition("__x64_sys_execve"));
	assert_true(fg_kernel_is_in_transition("__ia32_compat_sys_execveat"));
	assert_true(fg_kernel_is_in_transition("do_exit"));
	assert_false(fg_kernel_is_in_transition("syscall_exit_to_user_mode"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_without_a_file_is_anonymous),
		cmocka_unit_test(every_way_into_exec_is_a_transition),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
