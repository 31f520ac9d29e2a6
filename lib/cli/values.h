/* Setters for the common kinds of option. The comment beside each is its field's type. */
#ifndef FG_CLI_VALUES_H
#define FG_CLI_VALUES_H

#include "lib/cli/option_table.h"

typedef struct fg_text_list {
	const char **items; /* Free the array; the texts are the command line's. */
	size_t count, capacity;
} fg_text_list;

fg_option_setter fg_set_true;	  /* bool */
fg_option_setter fg_set_false;	  /* bool */
fg_option_setter fg_set_text;	  /* const char * */
fg_option_setter fg_set_count;	  /* uint64_t, from 1 */
fg_option_setter fg_set_positive; /* double, finite and above 0 */
fg_option_setter fg_add_text;	  /* fg_text_list, for an option that may be repeated */

/* For a setter of your own. Finds `text` in `choices`, which ends with NULL. */
fg_status fg_value_choose(const char *text, const char *const *choices, int *chosen,
			  fg_error *error);

/* Defines the setter of an int, which gets the place of the text among the choices. */
#define FG_CHOICE_SETTER(name, ...)                                                                \
	static fg_status name(void *field, const char *text, fg_error *error)                      \
	{                                                                                          \
		return fg_value_choose(text, FG_LIST(__VA_ARGS__), field, error);                  \
	}

typedef struct fg_choices {
	char words[sizeof(fg_error)]; /* With spaces between them. */
} fg_choices;

/* The values of an option whose setter passes its text to fg_value_choose. False for any other,
 * whose setter is called with "" and may store that in `target`. */
bool fg_value_list_choices(const fg_option *option, void *target, fg_choices *choices);

/* For a setter of your own. Reads a finite number that is not negative, and returns what follows
 * it, or NULL if there is no such number. */
const char *fg_value_read_number(const char *text, double *number);

#endif
