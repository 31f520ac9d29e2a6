#include "record/stat/counters.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/perf/pmu.h"
#include "record/proc/procfs.h"

int fg_counter_open(const struct perf_event_attr *attr, pid_t task, int leader)
{
	struct perf_event_attr writable = *attr;

	return (int)syscall(SYS_perf_event_open, &writable, task, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

struct perf_event_attr fg_counter_attr(const fg_event *event, uint32_t pmu)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = event->type,
		.config = event->config |
			  (event->type == PERF_TYPE_HARDWARE ? (uint64_t)pmu << PERF_PMU_TYPE_SHIFT
							     : 0),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = true,
		.exclude_user = event->kernel_only,
		/* The clocks count kernel time regardless, and this way anyone may open them. */
		.exclude_kernel = event->user_only || fg_event_is_clock(event),
		.exclude_hv = event->user_only || event->kernel_only,
	};
}

size_t fg_counter_pmu_count(const fg_count_plan *plan, const fg_event *event)
{
	return event->type == PERF_TYPE_HARDWARE ? plan->pmu_count : 1;
}

/* Returns 0 or an errno. */
static int open_group(fg_counters *counters, uint32_t type, uint32_t pmu, fg_count_scope scope)
{
	const fg_count_plan *plan = counters->plan;
	int leader = -1;

	for (size_t i = 0; i < plan->count; i++) {
		const fg_planned_count *count = &plan->counts[i];

		if (count->source != FG_COUNT_FROM_COUNTER || count->event.type != type)
			continue;
		struct perf_event_attr attr = fg_counter_attr(&count->event, pmu);

		attr.inherit = scope == FG_COUNT_COMMAND;
		attr.disabled = false;
		int fd = leader < 0 ? -1 : plan->open(&attr, counters->task, leader);
		bool leads = fd < 0; /* The first event, or the first that no longer fits. */

		if (leads) {
			attr.disabled = true;
			attr.enable_on_exec = scope == FG_COUNT_COMMAND;
			fd = plan->open(&attr, counters->task, -1);
		}
		if (fd < 0)
			return errno;
		if (leads && !(plan->ungrouped && type == PERF_TYPE_HARDWARE))
			leader = fd;
		counters->open[counters->open_count++] =
			(struct fg_open_counter){fd, (uint16_t)i, leads};
	}
	return 0;
}

fg_status fg_counters_open(fg_counters *counters, const fg_count_plan *plan, pid_t task,
			   fg_count_scope scope, fg_error *error)
{
	*counters = (fg_counters){.plan = plan, .task = task};
	int cause = open_group(counters, PERF_TYPE_SOFTWARE, 0, scope);

	for (size_t i = 0; i < plan->pmu_count && !cause; i++)
		cause = open_group(counters, PERF_TYPE_HARDWARE, plan->pmus[i], scope);
	if (cause) {
		fg_counters_close(counters);
		return fg_fail(error, FG_IO_FAILED, "cannot open a counter: %s", strerror(cause));
	}
	for (size_t i = 0; i < counters->open_count; i++)
		if (scope == FG_COUNT_THREAD && counters->open[i].leads)
			ioctl(counters->open[i].fd, PERF_EVENT_IOC_ENABLE, 0);
	return FG_OK;
}

static fg_counter_value read_switches(pid_t thread)
{
	uint64_t switches;

	return fg_procfs_count_switches(thread, &switches) ? fg_reading_exact(switches)
							   : (fg_counter_value){0};
}

void fg_counters_read(const fg_counters *counters, fg_counter_value *readings)
{
	const fg_count_plan *plan = counters->plan;

	for (size_t i = 0; i < plan->count; i++)
		readings[i] = plan->counts[i].source == FG_COUNT_FROM_SCHEDULER
				      ? read_switches(counters->task)
				      : (fg_counter_value){0};
	for (size_t i = 0; i < counters->open_count; i++) {
		fg_counter_value reading;

		if (read(counters->open[i].fd, &reading, sizeof reading) == sizeof reading)
			fg_reading_join(&readings[counters->open[i].count], reading);
	}
}

void fg_counters_close(fg_counters *counters)
{
	while (counters->open_count > 0)
		close(counters->open[--counters->open_count].fd);
}
