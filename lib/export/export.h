/* Writing a profile for other tools. Equal profiles give equal bytes. A failed write is left for
 * fg_output_commit to report. */
#ifndef FG_EXPORT_EXPORT_H
#define FG_EXPORT_EXPORT_H

#include "lib/io/output.h"
#include "lib/profile/profile.h"

/* Gzipped profile.proto. Two columns are written as `pprof -diff_base` does. The format holds
 * whole numbers: fractional times become nanoseconds, and any rounding is noted. */
fg_status fg_pprof_write(const fg_profile *profile, const fg_notes *notes, fg_output *output,
			 fg_error *error);

/* speedscope's JSON, with one sampled profile for each column. */
fg_status fg_speedscope_write(const fg_profile *profile, fg_output *output, fg_error *error);

#endif
