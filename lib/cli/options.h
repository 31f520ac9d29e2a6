/* Command lines, parsed from the same tables that --help prints.
 *
 * Each part of fg declares its flags in a table (option_table.h), beside the code that uses
 * them, and a tool lists the tables that it takes. The parser, the help, the man page, the
 * completions and libfg's options all work from these, so they cannot disagree. */
#ifndef FG_CLI_OPTIONS_H
#define FG_CLI_OPTIONS_H

#include "lib/cli/console.h"
#include "lib/cli/option_table.h"

typedef struct fg_arguments {
	const char *output; /* From -o, or NULL. */
	char **operands;    /* Inside argv, and ending with NULL. */
	int operand_count;
	const char *flag_after_first_operand; /* As typed, or NULL. Set even if parsing fails. */
	bool answered; /* Help or the like was printed: there is nothing more to do. */
} fg_arguments;

/* Adds -o, -q, --help and --version to the command's own options, and reorders `argv`. Long names
 * cannot be abbreviated, so that a new option never breaks a script. It also adds --generate, which
 * the build uses to get the man page and the completions. */
fg_status fg_options_parse(const fg_command *command, int argc, char **argv, fg_console *console,
			   fg_arguments *arguments, fg_error *error);

#endif
