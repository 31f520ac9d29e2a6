/* The tools never leave the C locale, but a program that calls the library may have. Numbers are
 * read and written with a point, so each call puts its thread into the C locale while it lasts. */
#ifndef FG_API_CALL_H
#define FG_API_CALL_H

#include <locale.h>

#include "lib/base/fail.h"

typedef struct fg_call {
	locale_t ours, callers;
} fg_call;

/* The call must be ended even after a failure. */
fg_status fg_call_begin(fg_call *call, fg_error *error);

/* Returns `status`. */
fg_status fg_call_end(fg_call *call, fg_status status);

#endif
