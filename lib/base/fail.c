#include "lib/base/fail.h"

#include <stdarg.h>
#include <stdio.h>

void fg_error_set(fg_error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message, sizeof error->message, format, arguments);
	va_end(arguments);
}

void fg_error_prefix(fg_error *error, const char *format, ...)
{
	const fg_error cause = *error;
	char context[sizeof error->message / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context, sizeof context, format, arguments);
	va_end(arguments);
	fg_error_set(error, "%s: %s", context, cause.message);
}

void fg_note(const fg_notes *notes, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	if (!notes || !notes->emit)
		return;
	va_start(arguments, format);
	vsnprintf(message, sizeof message, format, arguments);
	va_end(arguments);
	notes->emit(notes->context, message);
}
