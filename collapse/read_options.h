/* How input is read: the same flags in fg-collapse, fg-render and fg-diff. */
#ifndef FG_COLLAPSE_READ_OPTIONS_H
#define FG_COLLAPSE_READ_OPTIONS_H

#include "lib/cli/values.h"

/* {0} is the default. */
typedef struct fg_read_options {
	const char *from;
	int counts; /* On a folded line: 1, 2, or 0 to tell from the text. */
	fg_text_list skip_after;
	bool stable_names;
	bool keep_order; /* Fill the profile's timeline. It is not a flag. */

	/* For perf script text. */
	bool pid, tid, kernel, jit, all, addrs, srcline;
	const char *event_filter;
	bool asked_for_inlines;
} fg_read_options;

extern const fg_option fg_read_option_table[];

void fg_read_options_free(fg_read_options *options);

#endif
