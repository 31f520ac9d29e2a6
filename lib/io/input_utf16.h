/* UTF-16 input, as PowerShell and Visual Studio write it, turned into UTF-8. Only input.c uses
 * this. */
#ifndef FG_IO_INPUT_UTF16_H
#define FG_IO_INPUT_UTF16_H

#include "lib/io/input_decompressor.h"

typedef struct fg_transcoder fg_transcoder;

/* By its byte-order mark. */
bool fg_is_utf16(fg_str start);

/* As fg_decompressor_new. */
fg_transcoder *fg_transcoder_new(fg_str start, fg_byte_source *source, void *context);
void fg_transcoder_free(fg_transcoder *transcoder); /* Accepts NULL. */

/* Its context is the transcoder. */
fg_byte_source fg_transcoder_read;

#endif
