/* Options, under the names of the tools' flags. Wherever a function takes options, NULL gives the
 * defaults. It uses those that concern its work, so one set can serve several functions. */
#ifndef FG_OPTIONS_H
#define FG_OPTIONS_H

#include <fg/api.h>

typedef struct fg_options fg_options;

/* Returns the defaults, or NULL if memory ran out. The caller releases them. */
FG_API fg_options *fg_options_new(void);
FG_API void fg_options_release(fg_options *options); /* Accepts NULL. */

/* `name` is a long flag of fg-collapse, fg-render or fg-diff, without its dashes. `value` is NULL
 * for a flag that takes none. A flag that may be repeated is set once for each value. For
 * any other, a new value replaces the old. After a failure the options are as they were. */
FG_API fg_status fg_options_set(fg_options *options, const char *name, const char *value,
				fg_error *error);

/* Receives what a user should know although the work goes on, such as skipped lines. `message`
 * lasts until the function returns. It may quote the input, as an error's does. */
typedef void fg_note_handler(void *context, const char *message);

/* Without a handler, or with NULL, notes are dropped. `context` is kept. The handler runs on the
 * calling thread, in the C locale. */
FG_API void fg_options_on_note(fg_options *options, fg_note_handler *handler, void *context);

#endif
