/* Choosing the reader for an input, or saying what the input is instead. */
#ifndef FG_COLLAPSE_DETECT_H
#define FG_COLLAPSE_DETECT_H

#include "collapse/reader.h"

/* Sets `reading->reader` and `reading->head`. Takes from the input only the lines above the
 * profile, which it counts as skipped. */
fg_status fg_detect_format(fg_reading *reading, fg_error *error);

#endif
