/* The command being recorded, as a child process. */
#ifndef FG_RECORD_TARGET_PROGRAM_H
#define FG_RECORD_TARGET_PROGRAM_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "lib/base/fail.h"

/* As env(1) has them. */
enum {
	FG_EXIT_RECORDER_FAILED = 125,
	FG_EXIT_CANNOT_RUN = 126,
	FG_EXIT_NOT_FOUND = 127,
	FG_EXIT_SIGNAL_BASE = 128,
};

/* What the recorder was started with and goes on to change. The program starts with the same. */
typedef struct fg_inheritance {
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
} fg_inheritance;

/* Start from {0}. */
typedef struct fg_program {
	const char *name;
	pid_t pid;
	int gate;
	fg_inheritance inheritance;
	int stop_signal; /* While it is stopped; otherwise 0. */
	bool ended;
	int wait_status;
	struct rusage usage;
	uint64_t started_at, ended_at;
} fg_program;

/* Forks, and holds the child before exec. Make the first call before changing any signal or limit.
 * Later calls, for further runs, put back what the first one found. */
fg_status fg_program_prepare(fg_program *program, char **command, bool output_to_stderr,
			     fg_error *error);

/* Lets it go. Returns 0, or the exit code that tells why exec failed. */
int fg_program_start(fg_program *program, fg_error *error);
void fg_program_cancel(fg_program *program);

/* Does not wait. Also brings `stop_signal` up to date. */
bool fg_program_has_ended(fg_program *program);

/* These are for one that has ended. The times are in nanoseconds, with the children that it waited
 * for. An exit code below 0 is minus the signal that ended it, of which the recorder dies too. */
int fg_program_exit_code(const fg_program *program);
uint64_t fg_program_cpu_time(const fg_program *program);
uint64_t fg_program_system_time(const fg_program *program);
void fg_program_tell_signal(const fg_program *program,
			    const fg_notes *notes); /* If one ended it. */

/* The number that a shell gives for an exit code. */
int fg_exit_code_in_shell(int exit_code);

#endif
