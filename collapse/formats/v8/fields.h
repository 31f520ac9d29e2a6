/* The values that V8's profiles and trace events have in common. Times are held in nanoseconds. */
#ifndef FG_COLLAPSE_FORMATS_V8_FIELDS_H
#define FG_COLLAPSE_FORMATS_V8_FIELDS_H

#include "collapse/builder.h"
#include "collapse/decode/json.h"

/* No time is further from 0, so that the sum or difference of two fits. */
#define FG_V8_MOST_TIME (INT64_MAX / 2)

/* Takes microseconds, written as a number or as a string. */
int64_t fg_v8_read_time(fg_json *json);

/* Takes a string or a number into `text`. A value of another type leaves it empty. */
void fg_v8_read_text(fg_json *json, fg_buffer *text);

static inline fg_weight fg_v8_microseconds(uint64_t nanoseconds)
{
	return (fg_weight){nanoseconds / 1000, nanoseconds % 1000 * (FG_WEIGHT_ONE / 1000)};
}

#endif
