/* Text that was copied from a log, with the time before each line. No reader takes the times off:
 * nothing tells for certain where they end, or that they are no part of a name. */
#ifndef FG_COLLAPSE_LOG_STAMPS_H
#define FG_COLLAPSE_LOG_STAMPS_H

#include "collapse/reader.h"

/* Each sets `reading->stamp` if it finds one. The first goes by most lines of the head. The second
 * finds the lines of a log anywhere in folded text, if they have the date and a second's fraction.
 */
void fg_log_stamps_find_in_head(fg_reading *reading);
void fg_log_stamps_find_in_roots(fg_reading *reading, const fg_profile *profile);

/* Adds the timestamps, if there are any, as the likely cause of a failure. Returns `status`. */
fg_status fg_log_stamps_blame(const fg_reading *reading, fg_status status, fg_error *error);

/* For input that was read although it has timestamps: a warning, or under --strict an error. */
fg_status fg_log_stamps_report(const fg_reading *reading, fg_error *error);

#endif
