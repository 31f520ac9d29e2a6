/* Growing bytes. Start from {0}. A failed allocation sets `failed` and drops the addition, so a
 * run of appends needs one check at its end. */
#ifndef FG_BASE_BUFFER_H
#define FG_BASE_BUFFER_H

#include <stdarg.h>
#include <stdint.h>

#include "lib/base/fail.h"
#include "lib/base/str.h"

typedef struct fg_buffer {
	char *data;
	size_t len, capacity;
	bool failed;
} fg_buffer;

/* Makes room for `extra` more bytes and a NUL. */
bool fg_buffer_reserve(fg_buffer *buffer, size_t extra);

static inline void fg_buffer_add(fg_buffer *buffer, fg_str text)
{
	if (text.len == 0 ||
	    (text.len >= buffer->capacity - buffer->len && !fg_buffer_reserve(buffer, text.len)))
		return;
	memcpy(buffer->data + buffer->len, text.data, text.len);
	buffer->len += text.len;
}

static inline void fg_buffer_add_char(fg_buffer *buffer, char c)
{
	fg_buffer_add(buffer, (fg_str){&c, 1});
}

static inline void fg_buffer_add_text(fg_buffer *buffer, const char *text)
{
	fg_buffer_add(buffer, fg_str_of(text));
}

void fg_buffer_add_number(fg_buffer *buffer, uint64_t number);

/* Two lowercase digits for each byte. */
void fg_buffer_add_hex(fg_buffer *buffer, fg_str bytes);

/* In plain decimal, with six significant digits or all its whole ones. */
void fg_buffer_add_estimate(fg_buffer *buffer, double number);

void fg_buffer_printf(fg_buffer *buffer, const char *format, ...) FG_PRINTF(2, 3);
void fg_buffer_vprintf(fg_buffer *buffer, const char *format, va_list arguments) FG_PRINTF(2, 0);

/* Both views last until the next change. */
static inline fg_str fg_buffer_str(const fg_buffer *buffer)
{
	return (fg_str){buffer->data ? buffer->data : "", buffer->len};
}

const char *fg_buffer_text(fg_buffer *buffer);

static inline void fg_buffer_set(fg_buffer *buffer, fg_str text)
{
	buffer->len = 0;
	fg_buffer_add(buffer, text);
}

void fg_buffer_free(fg_buffer *buffer);

#endif
