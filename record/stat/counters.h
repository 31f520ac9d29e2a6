/* A plan's counters, open on one command or one thread. */
#ifndef FG_RECORD_STAT_COUNTERS_H
#define FG_RECORD_STAT_COUNTERS_H

#include "record/stat/plan.h"
#include "record/stat/tally.h"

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
void fg_counters_read(const fg_counters *counters, fg_reading *readings);
void fg_counters_close(fg_counters *counters);

fg_counter_opener fg_counter_open;
struct perf_event_attr fg_counter_attr(const fg_event *event, uint32_t pmu);

/* How many of the plan's PMUs the event is opened on. */
size_t fg_counter_pmu_count(const fg_count_plan *plan, const fg_event *event);

#endif
