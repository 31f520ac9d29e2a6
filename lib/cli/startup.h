/* How fg-collapse, fg-render and fg-diff begin. */
#ifndef FG_CLI_STARTUP_H
#define FG_CLI_STARTUP_H

#include "lib/cli/options.h"

/* The first call of a tool that reads profiles: sets the process up for that, and then does what
 * fg_options_parse does. */
fg_status fg_tool_start(const fg_command *command, int argc, char **argv, fg_console *console,
			fg_arguments *arguments, fg_error *error);

#endif
