/* A command and its options, as tables. The parser, the help and libfg all work from these. */
#ifndef FG_CLI_OPTION_TABLE_H
#define FG_CLI_OPTION_TABLE_H

#include <stddef.h>

#include "lib/base/fail.h"
#include "lib/base/str.h"

/* Stores `text` (NULL for a flag) in `field`. On failure the message says only what was expected;
 * the parser adds the option and the value. lib/cli/values.h has the common ones. */
typedef fg_status fg_option_setter(void *field, const char *text, fg_error *error);

/* Two different values for one option are refused, unless it takes several, its setter is
 * fg_add_text, or its help says "may be repeated". */
typedef struct fg_option {
	const char *name;  /* Without its dashes. NULL if there is only a letter. */
	char letter;	   /* 0 if there is only a name. */
	const char *value; /* Its placeholder; NULL for a flag. With "..." it takes several. */
	fg_option_setter *set;
	size_t offset;	  /* Of the field, in the group's target. */
	const char *help; /* Wrapped when printed. NULL for one that the help leaves out. */
} fg_option;

typedef struct fg_option_group {
	const char *title;
	const fg_option *options; /* Ends with {0}. */
	void *target;
} fg_option_group;

/* Finds an option by its letter, or by its name if `letter` is 0, and the field that it sets. */
const fg_option *fg_option_find(const fg_option_group *groups, fg_str name, char letter,
				void **field);

/* Whether the help, the man page and the completions show it. They leave out an option whose name
 * an earlier group has taken, which is how a tool withdraws one from a table that it shares. */
bool fg_option_is_offered(const fg_option_group *groups, const fg_option *option);

typedef struct fg_exit_code {
	int code;
	const char *meaning;
} fg_exit_code;

typedef struct fg_command {
	const char *purpose; /* A few words for the man page's first line. */
	const char *usage;   /* What follows the tool's name. */
	const char *summary; /* The summary and examples are printed as they are. */
	const char *examples;
	const fg_option_group *groups;	/* Ends with {0}. Earlier groups win a name or letter. */
	bool stop_at_operand;		/* The first operand starts another program's command. */
	const fg_exit_code *exit_codes; /* Ends with {0}. NULL if there are only 0 and 2. */
} fg_command;

#endif
