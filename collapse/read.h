/* Reading one input, whatever its format. */
#ifndef FG_COLLAPSE_READ_H
#define FG_COLLAPSE_READ_H

#include "collapse/reader.h"

/* The profile has at least one stack, unless the options accept none. The caller frees it. On
 * failure it is NULL. */
fg_status fg_read_profile(fg_input *input, const fg_read_options *options, const fg_notes *notes,
			  fg_profile **profile, fg_error *error);

#endif
