/* Choosing the reader for an input, or saying what the input is instead. */
#ifndef FG_COLLAPSE_DETECT_H
#define FG_COLLAPSE_DETECT_H

#include "collapse/reader.h"

/* Also sets `reading->head`. Takes nothing from the input. */
fg_status fg_detect_format(fg_reading *reading, const fg_reader **reader, fg_error *error);

#endif
