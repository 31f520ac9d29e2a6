#include "lib/base/buffer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/array.h"

bool fg_buffer_reserve(fg_buffer *buffer, size_t extra)
{
	if (extra < SIZE_MAX - buffer->len &&
	    FG_RESERVE(buffer->data, buffer->capacity, buffer->len + extra + 1))
		return true;
	buffer->failed = true;
	return false;
}

void fg_buffer_add_number(fg_buffer *buffer, uint64_t number)
{
	char digits[20];
	size_t start = sizeof digits;

	do {
		digits[--start] = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	fg_buffer_add(buffer, (fg_str){digits + start, sizeof digits - start});
}

void fg_buffer_add_hex(fg_buffer *buffer, fg_str bytes)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < bytes.len; i++) {
		const unsigned char byte = (unsigned char)bytes.data[i];

		fg_buffer_add(buffer, (fg_str){(char[]){digits[byte / 16], digits[byte % 16]}, 2});
	}
}

void fg_buffer_add_estimate(fg_buffer *buffer, double number)
{
	const int decimals =
		number == 0 ? 0 : (int)fmin(fmax(5 - floor(log10(fabs(number))), 0), 18);

	fg_buffer_printf(buffer, "%.*f", decimals, number + 0.0);
	if (buffer->failed || decimals == 0)
		return;
	while (buffer->data[buffer->len - 1] == '0')
		buffer->len--;
	buffer->len -= buffer->data[buffer->len - 1] == '.';
}

void fg_buffer_vprintf(fg_buffer *buffer, const char *format, va_list arguments)
{
	size_t needed = 64;

	while (fg_buffer_reserve(buffer, needed)) {
		size_t room = buffer->capacity - buffer->len;
		va_list copy;

		va_copy(copy, arguments);
		int length = vsnprintf(buffer->data + buffer->len, room, format, copy);
		va_end(copy);
		if (length < 0) {
			buffer->failed = true;
			return;
		}
		needed = (size_t)length;
		if (needed < room) {
			buffer->len += needed;
			return;
		}
	}
}

void fg_buffer_printf(fg_buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fg_buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

const char *fg_buffer_text(fg_buffer *buffer)
{
	if (!buffer->data)
		return "";
	buffer->data[buffer->len] = '\0';
	return buffer->data;
}

void fg_buffer_free(fg_buffer *buffer)
{
	free(buffer->data);
	*buffer = (fg_buffer){0};
}
