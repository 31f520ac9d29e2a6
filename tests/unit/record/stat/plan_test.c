/* Against a made-up kernel, whose counters are pipes that hold one reading. */
#include "record/stat/plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "record/stat/counters.h"
#include "tests/unit/support/unit.h"

static struct kernel {
	bool forbids_kernel, has_no_hardware;
	int group_limit;    /* A larger hardware group is refused. */
	int schedule_limit; /* Hardware events beyond so many in a group never run. */
	struct {
		uint32_t type, pmu;
		int size;
	} groups[1024];
} kernel;

static int fail_with(int cause)
{
	errno = cause;
	return -1;
}

static int open_made_up(const struct perf_event_attr *attr, pid_t task, int leader)
{
	const bool hardware = attr->type == PERF_TYPE_HARDWARE;
	const uint32_t pmu = (uint32_t)(attr->config >> 32);
	int ends[2], module_path = leader < 0 ? 1 : kernel.groups[leader].size + 1;
	fg_counter_value reading = {
		.value = pmu ? pmu : 7, .enabled = 100, .running = pmu ? 50 : 100};

	(void)task;
	if (kernel.forbids_kernel && !attr->exclude_kernel)
		return fail_with(EACCES);
	if (hardware && kernel.has_no_hardware)
		return fail_with(ENOENT);
	if (hardware && kernel.group_limit && module_path > kernel.group_limit)
		return fail_with(EINVAL);
	if (hardware && kernel.schedule_limit && module_path > kernel.schedule_limit)
		reading = (fg_counter_value){.enabled = 100};
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], &reading, sizeof reading), sizeof reading);
	close(ends[1]);
	if (leader >= 0) {
		assert_int_equal(kernel.groups[leader].type, attr->type);
		assert_int_equal(kernel.groups[leader].pmu, pmu);
	}
	leader = leader < 0 ? ends[0] : leader;
	kernel.groups[leader].type = attr->type;
	kernel.groups[leader].pmu = pmu;
	kernel.groups[leader].size = module_path;
	return ends[0];
}

static fg_count_plan probe(const char *list, bool hybrid)
{
	fg_count_plan plan;
	fg_error error;

	assert_int_equal(fg_count_plan_parse(&plan, &(fg_text_list){&list, 1, 1}, &error), FG_OK);
	plan.open = open_made_up;
	if (hybrid) {
		plan.pmus[0] = 4;
		plan.pmus[plan.pmu_count++] = 10;
	}
	assert_int_equal(fg_count_plan_probe(&plan, &error), FG_OK);
	return plan;
}

/* Returns the number of groups. */
static size_t count(const fg_count_plan *plan, fg_counter_value *readings)
{
	fg_counters counters;
	fg_error error;
	size_t groups = 0;

	assert_int_equal(fg_counters_open(&counters, plan, 0, FG_COUNT_COMMAND, &error), FG_OK);
	for (size_t i = 0; i < counters.open_count; i++)
		groups += counters.open[i].leads;
	fg_counters_read(&counters, readings);
	fg_counters_close(&counters);
	return groups;
}

TEST(hardware_and_software_events_form_a_group_each)
{
	fg_counter_value readings[FG_MOST_COUNTERS];

	kernel = (struct kernel){0};
	fg_count_plan plan = probe("cycles,faults,instructions,task-clock,branches", false);

	assert_false(plan.ungrouped);
	assert_int_equal(count(&plan, readings), 2);
}

TEST(events_that_a_group_has_no_room_for_start_another)
{
	fg_counter_value readings[FG_MOST_COUNTERS];

	kernel = (struct kernel){.group_limit = 2};
	fg_count_plan plan = probe("cycles,instructions,branches,branch-misses", false);

	assert_int_equal(count(&plan, readings), 2);
	assert_int_equal(readings[3].value, 7);
}

TEST(a_group_that_opens_but_never_runs_is_split)
{
	fg_counter_value readings[FG_MOST_COUNTERS];

	kernel = (struct kernel){.schedule_limit = 2};
	fg_count_plan plan = probe("cycles,instructions,branches", false);

	assert_true(plan.ungrouped);
	assert_int_equal(count(&plan, readings), 3);
	assert_int_equal(readings[2].running, 100);
}

TEST(a_hybrid_cpu_counts_hardware_events_on_both_pmus_and_software_events_once)
{
	fg_counter_value readings[FG_MOST_COUNTERS];

	kernel = (struct kernel){0};
	fg_count_plan plan = probe("cycles,instructions,faults", true);

	assert_int_equal(count(&plan, readings), 3);
	assert_int_equal(readings[1].value, 4 + 10);
	assert_int_equal(readings[1].running, readings[1].enabled);
	assert_int_equal(readings[2].value, 7);
}

TEST(without_the_kernel_no_event_reads_a_false_zero)
{
	kernel = (struct kernel){.forbids_kernel = true};
	fg_count_plan plan = probe("cycles,task-clock,cs,migrations,faults:k", false);

	assert_true(plan.kernel_denied);
	assert_true(plan.counts[0].event.user_only);
	assert_false(plan.counts[1].event.user_only);
	assert_int_equal(plan.counts[2].source, FG_COUNT_FROM_SCHEDULER);
	assert_int_equal(plan.counts[3].source, FG_COUNT_NOT_PERMITTED);
	assert_int_equal(plan.counts[4].source, FG_COUNT_NOT_PERMITTED);
}

TEST(a_missing_counter_is_not_taken_for_a_missing_permission)
{
	kernel = (struct kernel){.forbids_kernel = true, .has_no_hardware = true};
	assert_int_equal(probe("cycles", false).counts[0].source, FG_COUNT_NOT_SUPPORTED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hardware_and_software_events_form_a_group_each),
		cmocka_unit_test(events_that_a_group_has_no_room_for_start_another),
		cmocka_unit_test(a_group_that_opens_but_never_runs_is_split),
		cmocka_unit_test(
			a_hybrid_cpu_counts_hardware_events_on_both_pmus_and_software_events_once),
		cmocka_unit_test(without_the_kernel_no_event_reads_a_false_zero),
		cmocka_unit_test(a_missing_counter_is_not_taken_for_a_missing_permission),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
