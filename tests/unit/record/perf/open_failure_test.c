#include "record/perf/open_failure.h"

#include <errno.h>
#include <string.h>

#include "tests/unit/support/unit.h"

static void expect(fg_open_failure refusal, const char *event_name, const char *part)
{
	fg_event event;
	fg_error error;

	assert_int_equal(fg_event_parse(event_name, &event, &error), FG_OK);
	refusal.event = &event;
	refusal.has_perf_events = true;
	fg_open_failure_explain(&refusal, &error);
	assert_non_null(strstr(error.message, part));
}

TEST(a_filter_is_blamed_only_if_it_blocks_the_call)
{
	fg_open_failure refusal = {.error_number = EACCES, .paranoid = 3, .filtered = true};

	expect(refusal, "cpu-clock", "sysctl kernel.perf_event_paranoid=2");
	refusal.call_is_blocked = true;
	expect(refusal, "cpu-clock", "seccomp");
}

TEST(other_causes_have_their_own_remedies)
{
	expect((fg_open_failure){.error_number = EPERM, .while_mapping = true}, "cs", "ulimit -l");
	expect((fg_open_failure){.error_number = ENOENT}, "cycles", "-e cpu-clock");
	expect((fg_open_failure){.error_number = EACCES, .paranoid = 2}, "cpu-clock", "SELinux");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_filter_is_blamed_only_if_it_blocks_the_call),
		cmocka_unit_test(other_causes_have_their_own_remedies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
