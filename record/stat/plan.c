#include "record/stat/plan.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "record/perf/open_failure.h"

#define DEFAULT_EVENTS "instructions,cycles,task-clock,page-faults,context-switches"

static bool is_software(const fg_event *event, uint64_t config)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == config;
}

static bool happens_only_in_kernel(const fg_event *event)
{
	return is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS);
}

static bool has_event(const fg_count_plan *plan, const fg_event *event)
{
	for (size_t i = 0; i < plan->count; i++) {
		const fg_event *other = &plan->counts[i].event;

		if (other->type == event->type && other->config == event->config &&
		    other->user_only == event->user_only &&
		    other->kernel_only == event->kernel_only)
			return true;
	}
	return false;
}

static fg_status add_event(fg_count_plan *plan, const char *name, fg_error *error)
{
	fg_event event;

	if (fg_event_parse(name, &event, error) != FG_OK)
		return FG_BAD_ARGUMENT;
	if (fg_event_is_clock(&event) && (event.user_only || event.kernel_only))
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "a clock counts user and kernel time together; use %s", event.name);
	if (happens_only_in_kernel(&event) && event.user_only)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "these happen in the kernel, so :u would always read 0; use %s",
			       event.name);
	if (has_event(plan, &event))
		return FG_OK;
	if (plan->count == FG_MOST_COUNTERS)
		return fg_fail(error, FG_BAD_ARGUMENT, "at most %d events can be counted at once",
			       FG_MOST_COUNTERS);
	plan->counts[plan->count++].event = event;
	return FG_OK;
}

static fg_status add_list(fg_count_plan *plan, const char *list, fg_error *error)
{
	for (;; list++) {
		size_t length = strcspn(list, ",");
		char name[64];

		snprintf(name, sizeof name, "%.*s", (int)(length < 63 ? length : 63), list);
		if (add_event(plan, name, error) != FG_OK) {
			fg_error_prefix(error, "--event '%s'", name);
			return FG_BAD_ARGUMENT;
		}
		list += length;
		if (!*list)
			return FG_OK;
	}
}

fg_status fg_count_plan_parse(fg_count_plan *plan, const fg_text_list *lists, fg_error *error)
{
	fg_status status = FG_OK;

	*plan = (fg_count_plan){.pmu_count = 1, .open = fg_counter_open};
	if (lists->count == 0)
		return add_list(plan, DEFAULT_EVENTS, error);
	for (size_t i = 0; i < lists->count && status == FG_OK; i++)
		status = add_list(plan, lists->items[i], error);
	return status;
}

/* Returns 0 or an errno. An event that one kind of core lacks has no true total, so it fails. */
static int try_event(const fg_count_plan *plan, const fg_event *event)
{
	for (size_t pmu = 0; pmu < fg_counter_pmu_count(plan, event); pmu++) {
		struct perf_event_attr attr = fg_counter_attr(event, plan->pmus[pmu]);
		int fd = plan->open(&attr, 0, -1);

		if (fd < 0)
			return errno;
		close(fd);
	}
	return 0;
}

static bool is_denial(int cause)
{
	return cause == EACCES || cause == EPERM;
}

static fg_status explain(const fg_event *event, int cause, fg_error *error)
{
	return fg_open_failure_fail((fg_open_failure){.event = event, .error_number = cause},
				    error);
}

static fg_status find_source(fg_count_plan *plan, fg_planned_count *count, fg_error *error)
{
	fg_event *event = &count->event, in_user_code = *event;
	int cause = try_event(plan, event);

	in_user_code.user_only = true;
	if (is_denial(cause) && is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES)) {
		count->source = FG_COUNT_FROM_SCHEDULER;
		return FG_OK;
	}
	if (is_denial(cause) && !event->kernel_only && !happens_only_in_kernel(event)) {
		cause = try_event(plan, &in_user_code);
		if (cause == 0) {
			plan->kernel_denied |= !event->user_only;
			event->user_only = true;
		}
	}
	if (is_denial(cause))
		count->source = FG_COUNT_NOT_PERMITTED;
	else if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL ||
		 cause == ENXIO)
		count->source = FG_COUNT_NOT_SUPPORTED;
	else if (cause != 0)
		return explain(event, cause, error);
	return FG_OK;
}

/* The kernel accepts a group that would fit an idle PMU. If something holds a counter for good,
 * as the NMI watchdog does, such a group never runs. One that can run does so once enabled. */
static fg_status try_group(fg_count_plan *plan, fg_error *error)
{
	fg_counter_value readings[FG_MOST_COUNTERS];
	fg_counters counters;
	fg_status status = fg_counters_open(&counters, plan, 0, FG_COUNT_THREAD, error);

	if (status != FG_OK)
		return status;
	fg_counters_read(&counters, readings);
	fg_counters_close(&counters);
	for (size_t i = 0; i < plan->count; i++)
		plan->ungrouped |= plan->counts[i].source == FG_COUNT_FROM_COUNTER &&
				   plan->counts[i].event.type == PERF_TYPE_HARDWARE &&
				   readings[i].running == 0;
	return FG_OK;
}

fg_status fg_count_plan_probe(fg_count_plan *plan, fg_error *error)
{
	const fg_event clock = {.name = "task-clock",
				.type = PERF_TYPE_SOFTWARE,
				.config = PERF_COUNT_SW_TASK_CLOCK};
	int cause = try_event(plan, &clock);
	fg_status status = cause ? explain(&clock, cause, error) : FG_OK;

	for (size_t i = 0; i < plan->count && status == FG_OK; i++)
		status = find_source(plan, &plan->counts[i], error);
	return status == FG_OK ? try_group(plan, error) : status;
}
