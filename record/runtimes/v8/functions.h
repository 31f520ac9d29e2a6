/* From a SharedFunctionInfo to its function's name, and from a place in its script to a line. */
#ifndef FG_RECORD_RUNTIMES_V8_FUNCTIONS_H
#define FG_RECORD_RUNTIMES_V8_FUNCTIONS_H

#include "record/runtimes/v8/heap.h"

typedef struct fg_v8_function {
	const char *name; /* NULL for one of V8's own, which has no script. */
	const char *file;
	uint64_t script;
	uint64_t name_field, ids; /* With `script`, they tell it from the next at its address. */
	uint64_t checked_at;
} fg_v8_function;

/* NULL if `shared` is no such object, or cannot be read. */
const fg_v8_function *fg_v8_find_function(fg_inspection *in, uint64_t shared);

/* The line of the character at `position`, or 0. */
uint32_t fg_v8_line_at(fg_inspection *in, const fg_v8_function *function, uint32_t position);

#endif
