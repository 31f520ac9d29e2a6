/* How input is read: the same flags in fg-collapse, fg-render and fg-diff. */
#ifndef FG_COLLAPSE_READ_OPTIONS_H
#define FG_COLLAPSE_READ_OPTIONS_H

#include "lib/cli/values.h"

/* {0} is the default. */
typedef struct fg_read_options {
	const char *from;
} fg_read_options;

extern const fg_option fg_read_option_table[];

void fg_read_options_free(fg_read_options *options);

#endif
