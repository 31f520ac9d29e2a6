#include "lib/base/memory_guard.h"

#include <signal.h>

#include "lib/cli/crash_guard.h"
#include "tests/unit/support/unit.h"

static volatile sig_atomic_t usual_crashes;

static void count_crash(int number)
{
	(void)number;
	usual_crashes++;
}

static void crash_after(void *cause)
{
	errno = *(int *)cause;
	raise(SIGSEGV);
}

static void give_up(void *context)
{
	(void)context;
	fg_memory_guard_give_up();
}

TEST(a_crash_for_lack_of_memory_ends_only_the_work)
{
	fg_memory_guard crashing = {0}, giving_up = {0};

	fg_crash_guard_start();
	assert_false(fg_memory_guard_run(&crashing, crash_after, &(int){ENOMEM}));
	assert_true(crashing.ran_short);
	assert_false(fg_memory_guard_run(&giving_up, give_up, NULL));
	assert_true(giving_up.ran_short);
}

TEST(any_other_crash_takes_its_course)
{
	fg_memory_guard guard = {0};
	struct sigaction before;

	sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_crash}, &before);
	fg_crash_guard_start();
	assert_true(fg_memory_guard_run(&guard, crash_after, &(int){ENOENT}));
	sigaction(SIGSEGV, &before, NULL);
	assert_int_equal(usual_crashes, 1);
	assert_false(guard.ran_short);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_crash_for_lack_of_memory_ends_only_the_work),
		cmocka_unit_test(any_other_crash_takes_its_course),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
