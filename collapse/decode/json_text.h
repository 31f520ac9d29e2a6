/* The spelling of JSON's numbers and strings. Only json.c uses this. */
#ifndef FG_COLLAPSE_DECODE_JSON_TEXT_H
#define FG_COLLAPSE_DECODE_JSON_TEXT_H

#include "lib/base/buffer.h"

/* Reads all of `text`, in any locale. False if it is not a finite number. */
bool fg_json_parse_number(fg_str text, double *number);

/* Appends what stands between a string's quotes. Half a surrogate pair becomes U+FFFD. False if
 * an escape is malformed. */
bool fg_json_unescape(fg_buffer *out, fg_str text);

#endif
