/* Numbers as seven bits a byte, lowest first, as protocol buffers and packed profiles store them.
 */
#ifndef FG_BASE_VARINT_H
#define FG_BASE_VARINT_H

#include "lib/base/buffer.h"

static inline void fg_varint_write(fg_buffer *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		fg_buffer_add_char(out, (char)(number | 0x80));
	fg_buffer_add_char(out, (char)number);
}

#endif
