/* What the option tables tell a user: --help, the man page, the shells' completions, and the name
 * that a typing slip meant. */
#ifndef FG_CLI_HELP_H
#define FG_CLI_HELP_H

#include "lib/base/buffer.h"
#include "lib/cli/option_table.h"

/* `groups` are the command's own and the common ones. */
typedef void fg_help_writer(fg_buffer *out, const char *tool, const fg_command *command,
			    const fg_option_group *groups);

fg_help_writer fg_help_write;

/* It is dated today, or by SOURCE_DATE_EPOCH if that is set. */
fg_help_writer fg_man_page_write;

/* These call the options' setters, so the groups' targets are then only fit to be freed. */
fg_help_writer fg_completions_write_bash, fg_completions_write_zsh, fg_completions_write_fish;

/* The option name nearest to `typed`, or NULL if none is near. */
const char *fg_help_suggest(const fg_option_group *groups, fg_str typed);

#endif
