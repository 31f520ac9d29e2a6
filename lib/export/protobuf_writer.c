#include "lib/export/protobuf_writer.h"

#include "lib/base/varint.h"

void fg_protobuf_put_number(fg_buffer *out, unsigned field, uint64_t value)
{
	if (value == 0)
		return;
	fg_varint_write(out, (uint64_t)field << 3);
	fg_varint_write(out, value);
}

void fg_protobuf_put_bytes(fg_buffer *out, unsigned field, fg_str bytes)
{
	fg_varint_write(out, (uint64_t)field << 3 | 2);
	fg_varint_write(out, bytes.len);
	fg_buffer_add(out, bytes);
}

void fg_protobuf_put_nested(fg_buffer *out, unsigned field, fg_buffer *nested)
{
	fg_protobuf_put_bytes(out, field, fg_buffer_str(nested));
	out->failed |= nested->failed;
	nested->len = 0;
}
