/* Writing the protocol buffer wire format. A nested message is built in a buffer of its own. */
#ifndef FG_EXPORT_PROTOBUF_WRITER_H
#define FG_EXPORT_PROTOBUF_WRITER_H

#include "lib/base/buffer.h"

/* Writes nothing for 0, which is what an absent field means. */
void fg_protobuf_put_number(fg_buffer *out, unsigned field, uint64_t value);

void fg_protobuf_put_bytes(fg_buffer *out, unsigned field, fg_str bytes);

/* Moves a message or a packed list into `out`, along with any failure, and leaves it empty. */
void fg_protobuf_put_nested(fg_buffer *out, unsigned field, fg_buffer *nested);

#endif
