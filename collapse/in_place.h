/* The one output that may replace an input: a running total, as in
 * `fg-collapse total.folded new.folded -o total.folded`, if the sum holds all that the file did. */
#ifndef FG_COLLAPSE_IN_PLACE_H
#define FG_COLLAPSE_IN_PLACE_H

#include "collapse/read_options.h"
#include "collapse/write.h"

/* Refuses an output that is one of the inputs, unless it is such a total. If that is an export,
 * `*total` is what it holds, and otherwise NULL. The caller frees it, even after a failure. */
fg_status fg_in_place_check(const char *output, const char *const *inputs, size_t count,
			    const fg_read_options *reading, const fg_write_options *writing,
			    fg_profile **total, fg_error *error);

/* Refuses a sum whose frames have lost their modules or kinds, as they do beside an input that has
 * none. `total` may be NULL. */
fg_status fg_in_place_check_sum(const char *output, const fg_profile *total, fg_profile *sum,
				fg_error *error);

#endif
