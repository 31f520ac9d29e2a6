/* What every picture and table says about the profile as a whole. */
#ifndef FG_REPORT_SUMMARY_H
#define FG_REPORT_SUMMARY_H

#include "lib/profile/amount.h"

/* "Total 1.99 s · cpu-clock · 1,994 samples". */
void fg_summary_write_total(fg_buffer *out, const fg_profile *profile, const fg_unit *unit);

/* Emits a sentence for each thing that the profile lacks enough of to mislead. */
fg_status fg_summary_warn(const fg_profile *profile, const fg_notes *warnings, fg_error *error);

/* Puts "cut", "lost", "skipped" and "unsampled" into an open JSON object. Unlike the warnings, they
 * have no threshold. */
void fg_summary_put_missing(fg_buffer *out, const fg_measure *measure);

#endif
