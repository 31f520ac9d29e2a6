/* The command being recorded, as a child process. */
#ifndef FG_RECORD_PROGRAM_H
#define FG_RECORD_PROGRAM_H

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

typedef struct fg_program {
	const char *name;
	pid_t pid;
	int gate;
	bool ended;
	int wait_status;
	struct rusage usage;
} fg_program;

/* Whether `path` is the file that running `name` would execute. */
bool fg_program_is_file(const char *name, const char *path);

/* Forks, and holds the child before exec. Call it before changing any signal or limit, so that
 * the program inherits what the recorder did. */
fg_status fg_program_prepare(fg_program *program, char **command, bool output_to_stderr,
			     fg_error *error);

/* Lets it go. Returns 0, or the exit code that tells why exec failed. */
int fg_program_start(fg_program *program, fg_error *error);
void fg_program_cancel(fg_program *program);

/* Does not wait. */
bool fg_program_has_ended(fg_program *program);

/* These are for one that has ended. The times are in nanoseconds, with the children that it waited
 * for. */
int fg_program_exit_code(const fg_program *program);
uint64_t fg_program_cpu_time(const fg_program *program);
uint64_t fg_program_system_time(const fg_program *program);
void fg_program_tell_signal(const fg_program *program,
			    const fg_notes *notes); /* If one ended it. */

#endif
