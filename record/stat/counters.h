/* A plan of what to count, and its counters, open on one command or one thread. */
#ifndef FG_RECORD_STAT_COUNTERS_H
#define FG_RECORD_STAT_COUNTERS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "record/perf/events.h"
#include "record/stat/tally.h"

enum {
	FG_MOST_COUNTERS = 32,
	FG_MOST_COUNTING_PMUS = 8,
};

typedef enum fg_count_source {
	FG_COUNT_FROM_COUNTER,
	FG_COUNT_FROM_SCHEDULER, /* Context switches, which a user-only counter never sees. */
	FG_COUNT_NOT_SUPPORTED,
	FG_COUNT_NOT_PERMITTED,
} fg_count_source;

typedef struct fg_planned_count {
	fg_event event; /* `user_only` is also set if the kernel allows no more. */
	fg_count_source source;
} fg_planned_count;

/* perf_event_open on any CPU: a descriptor, or -1 and errno. */
typedef int fg_counter_opener(const struct perf_event_attr *attr, pid_t task, int leader);

typedef struct fg_count_plan {
	fg_planned_count counts[FG_MOST_COUNTERS];
	size_t count;
	/* On a hybrid CPU, the PMU type of each kind of core. Otherwise a single 0. */
	uint32_t pmus[FG_MOST_COUNTING_PMUS];
	size_t pmu_count;
	bool ungrouped;	    /* The hardware counters do not fit together, and take turns. */
	bool kernel_denied; /* Some count is user-only although that was not asked for. */
	fg_counter_opener *open;
} fg_count_plan;

typedef enum fg_count_scope {
	FG_COUNT_COMMAND, /* From the task's next exec, with its threads and children. */
	FG_COUNT_THREAD,  /* From now, and that thread alone. */
} fg_count_scope;

typedef struct fg_counters {
	const fg_count_plan *plan;
	pid_t task;
	struct fg_open_counter {
		int fd;
		uint16_t count; /* Its place in the plan. */
		bool leads;
	} open[FG_MOST_COUNTERS * FG_MOST_COUNTING_PMUS];
	size_t open_count;
} fg_counters;

/* Hardware events form a group on each PMU, so that their ratios hold. Software events form
 * another, which never has to wait its turn. Nothing is left open after a failure. */
fg_status fg_counters_open(fg_counters *counters, const fg_count_plan *plan, pid_t task,
			   fg_count_scope scope, fg_error *error);

/* Gives one reading for each of the plan's counts: {0} if there is none. Context switches from the
 * scheduler are those of the task's own thread, over its whole life. */
void fg_counters_read(const fg_counters *counters, fg_counter_value *readings);
void fg_counters_close(fg_counters *counters);

fg_counter_opener fg_counter_open;
struct perf_event_attr fg_counter_attr(const fg_event *event, uint32_t pmu);

/* How many of the plan's PMUs the event is opened on. */
size_t fg_counter_pmu_count(const fg_count_plan *plan, const fg_event *event);

#endif
