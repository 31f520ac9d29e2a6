/* The running processes and threads that -p and -t name. They are only ever read about. */
#ifndef FG_RECORD_TARGETS_H
#define FG_RECORD_TARGETS_H

#include "lib/cli/values.h"
#include "record/procfs.h"

typedef struct fg_target_options {
	fg_id_list processes, threads;
} fg_target_options;

extern const fg_option fg_target_option_table[];

static inline bool fg_targets_are_given(const fg_target_options *options)
{
	return options->processes.count + options->threads.count > 0;
}

typedef struct fg_target {
	pid_t pid;
	pid_t only_thread; /* 0 for the whole process. */
	int stat; /* Its file in /proc, which a later owner of the number does not inherit. */
	uint64_t threads, first_system_time, system_time;
} fg_target;

/* Start from {0}. */
typedef struct fg_targets {
	fg_target *items; /* Whole processes come first. */
	size_t count, capacity;
	uint64_t next_look;
} fg_targets;

/* Close them even after a failure. */
fg_status fg_targets_find(fg_targets *targets, const fg_target_options *options, fg_error *error);
void fg_targets_close(fg_targets *targets);

/* Cheap enough to ask often, at the price of an answer that may be a little old. */
bool fg_targets_have_ended(fg_targets *targets);

/* Nanoseconds in the kernel since they were found. */
uint64_t fg_targets_system_time(const fg_targets *targets);

#endif
