/* What is to be counted, and how this machine lets this user count it. */
#ifndef FG_RECORD_STAT_PLAN_H
#define FG_RECORD_STAT_PLAN_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "lib/cli/values.h"
#include "record/events.h"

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

/* Starts a plan from the comma-separated lists of -e, or from the defaults if there are none. */
fg_status fg_count_plan_parse(fg_count_plan *plan, const fg_text_list *lists, fg_error *error);

/* Tries the events on this thread to find their sources. Set `pmus` and `open` first. Fails if
 * the kernel lets this user count nothing at all. */
fg_status fg_count_plan_probe(fg_count_plan *plan, fg_error *error);

#endif
