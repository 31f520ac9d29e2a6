/* Settings of the whole process, which only a tool's top level may change. */
#ifndef FG_CLI_STARTUP_H
#define FG_CLI_STARTUP_H

#include "lib/cli/options.h"

/* Raises the limit on open files as far as allowed. Every binary of a recording is held open, and
 * so are the events of every thread that fg-record attaches to. */
void fg_file_limit_raise(void);

/* glibc reserves 64 MB of addresses for each thread's heap, for as long as any are left. Under
 * `ulimit -v` that starves the work at random, even with a limit of several times its needs. And
 * once none are left, allocations that succeed still leave ENOMEM in errno. */
void fg_heap_share_if_addresses_are_limited(void);

/* The first call of a tool that reads profiles: sets the process up for that, and then does what
 * fg_options_parse does. */
fg_status fg_tool_start(const fg_command *command, int argc, char **argv, fg_console *console,
			fg_arguments *arguments, fg_error *error);

#endif
