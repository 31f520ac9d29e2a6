/* Has Node, Java, Python and .NET name their code, and clears away what they leave behind.
 *
 * These runtimes can write a perf map or a jitdump, which lib/native/jit reads, but only when a
 * switch asks them to. The switch goes into the command's environment. A runtime is recognised
 * when a process maps its binary, and the files that it wrote only for us are removed at the end
 * (temp_files.h). To add one, give it an id in known.h, and in known.c a row and a line in
 * fg_runtime_of. If its children run on after a fork, see notice_fork in runtimes.c. The help of
 * --no-jit and docs/recording/runtimes.md list the runtimes. */
#ifndef FG_RECORD_RUNTIMES_RUNTIMES_H
#define FG_RECORD_RUNTIMES_RUNTIMES_H

#include "lib/cli/values.h"
#include "lib/native/jit/jit.h"
#include "record/runtimes/known.h"

typedef struct fg_runtime_options {
	bool no_jit;
} fg_runtime_options;

extern const fg_option fg_runtime_option_table[];

/* Start from {0}. */
typedef struct fg_runtimes {
	fg_jit *jit;
	bool attached, no_jit, lacks_tmp, v8_log_was_printed;
	struct fg_runtime_state {
		char *addition; /* What we put into the environment or the arguments, or NULL. */
		bool appeared, switched_on, by_arguments;
	} states[FG_RUNTIME_COUNT];
	char **command, *command_words; /* Of a command that got flags as arguments. */
	struct fg_runtime_process *processes;
	fg_temp_files temp_files;
} fg_runtimes;

/* Call before the fork and before any thread: it changes this process's environment, and may
 * replace `*command`, which is NULL when attaching. Close it even after a failure. */
fg_status fg_runtimes_open(fg_runtimes *runtimes, const fg_runtime_options *options, bool lines,
			   char ***command, fg_error *error);

/* For the thread that empties the rings: every record as it arrives. Mappings have their paths. */
void fg_runtimes_notice(fg_runtimes *runtimes, fg_record *record);

/* For the same thread: sampling stops, and a program that still runs has not been told to
 * end. */
void fg_runtimes_stop(fg_runtimes *runtimes);

void fg_runtimes_tell(const fg_runtimes *runtimes, const fg_notes *notes);

/* After the program has ended and the last sample is written. */
void fg_runtimes_close(fg_runtimes *runtimes);

#endif
