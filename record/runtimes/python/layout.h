/* Where each version of CPython keeps the fields that are read, as its headers give them. */
#ifndef FG_RECORD_RUNTIMES_PYTHON_LAYOUT_H
#define FG_RECORD_RUNTIMES_PYTHON_LAYOUT_H

#include "record/runtimes/common/runtime.h"

enum {
	FG_PY_TYPE = 8, /* Of any object. */
	FG_PY_SIZE = 16,
	FG_PY_LARGEST_STRUCT = 256, /* No field that is read in one piece lies beyond it. */
};

typedef enum fg_python_item {
	FG_PY_CACHED_CODE = 1,
	FG_PY_CACHED_THREAD,
} fg_python_item;

typedef struct fg_python_layout {
	unsigned minor;
	/* From 3.13 on, these six are places in _Py_DebugOffsets until the runtime is opened. */
	struct {
		uint32_t interpreters, next_interpreter, threads, next, id, frame;
	} thread;
	struct {
		uint16_t previous, code, globals, instruction, locals;
		uint16_t entry; /* `is_entry` in 3.11, and then `owner`. */
	} frame;
	struct {
		uint16_t file, name, first_line, lines, instructions;
	} code;
	uint16_t ascii_text, other_text, cached_keys;

	uint64_t runtime, code_type, string_type; /* Addresses in the process. */
} fg_python_layout;

/* Sets `in->state` to the layout. */
fg_opening fg_python_open(fg_inspection *in);

#endif
