/* Writing JSON. A value is given its key inside an object, and NULL elsewhere. */
#ifndef FG_IO_JSON_H
#define FG_IO_JSON_H

#include "lib/base/buffer.h"

/* Adds the comma, if one is due, and the key. The caller then appends one value. */
void fg_json_put_key(fg_buffer *out, const char *key);

/* `bracket` is '{' or '['. The caller appends the closing one. */
void fg_json_put_open(fg_buffer *out, const char *key, char bracket);

void fg_json_put_text(fg_buffer *out, const char *key, fg_str text);
void fg_json_put_bool(fg_buffer *out, const char *key, bool value);

/* With 15 significant digits, or null if it is not finite. */
void fg_json_put_number(fg_buffer *out, const char *key, double value);

/* As fg_buffer_add_estimate writes it, or null. */
void fg_json_put_estimate(fg_buffer *out, const char *key, double value);

#endif
