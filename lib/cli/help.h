/* What the option tables tell a user: the --help text, and the name that a typing slip meant. */
#ifndef FG_CLI_HELP_H
#define FG_CLI_HELP_H

#include "lib/base/buffer.h"
#include "lib/cli/options.h"

/* `groups` are the command's own and the common ones. */
typedef void fg_help_writer(fg_buffer *out, const char *tool, const fg_command *command,
			    const fg_option_group *groups);

fg_help_writer fg_help_write;

/* The option name nearest to `typed`, or NULL if none is near. */
const char *fg_help_suggest(const fg_option_group *groups, fg_str typed);

#endif
