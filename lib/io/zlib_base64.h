/* Bytes as text that is inert inside XML and HTML: zlib, then base64. */
#ifndef FG_IO_ZLIB_BASE64_H
#define FG_IO_ZLIB_BASE64_H

#include "lib/base/buffer.h"

/* Appends to `out`, and sets its `failed` if memory runs out. */
void fg_zlib_base64_write(fg_buffer *out, fg_str bytes);

/* Appends to `out`. White space in `text` is ignored. */
fg_status fg_zlib_base64_read(fg_buffer *out, fg_str text, fg_error *error);

#endif
