/* Reading one input, whatever its format. */
#ifndef FG_COLLAPSE_READ_H
#define FG_COLLAPSE_READ_H

#include "collapse/reader.h"

/* The profile has at least one stack, unless the options accept none. The caller frees it. On
 * failure it is NULL. */
fg_status fg_read_profile(fg_input *input, const fg_read_options *options, const fg_notes *notes,
			  fg_profile **profile, fg_error *error);

/* Holds a finished tree to the limits on nodes and names. A refusal calls it `subject`. */
fg_status fg_read_check_size(const fg_profile *profile, const fg_limits *limits,
			     const char *subject, fg_error *error);

#endif
