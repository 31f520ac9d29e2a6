/* Showing names, which may hold any bytes, as text. */
#ifndef FG_BASE_UTF8_H
#define FG_BASE_UTF8_H

#include "lib/base/buffer.h"

#define FG_REPLACEMENT_CHARACTER 0xfffdu

/* Takes one character off `*text`, which must not be empty. A byte that starts no valid sequence
 * is taken alone, and gives the replacement character. */
uint32_t fg_utf8_next(fg_str *text);

bool fg_utf8_is_valid(fg_str text);

void fg_utf8_add(fg_buffer *out, uint32_t character);

/* Appends `text` as valid UTF-8 that XML allows and that cannot steer a terminal. A control
 * byte is spelled out, as \x1b, and anything else unfit becomes the replacement character. */
void fg_utf8_add_printable(fg_buffer *out, fg_str text);

/* Appends the UTF-16 unit `first`, with `second` if the two are a surrogate pair, and returns how
 * many it used. Half a pair becomes U+FFFD. */
size_t fg_utf8_add_utf16(fg_buffer *out, uint32_t first, uint32_t second);

#endif
