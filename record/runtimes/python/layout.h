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
	/* From 3.13 on, the table gives the places in _Py_DebugOffsets that hold these offsets. */
	struct {
		uint32_t interpreters;		    /* _PyRuntimeState: interpreters.head */
		uint32_t next_interpreter, threads; /* PyInterpreterState: next, threads.head */
		uint32_t next, id;		    /* PyThreadState: next, thread_id */
		uint32_t frame;			    /* frame, then cframe, then current_frame */
	} thread;
	struct {
		uint16_t previous, code, globals; /* f_back or previous, f_code, f_globals */
		uint16_t instruction;		  /* f_lasti, then prev_instr, then instr_ptr */
		uint16_t locals;		  /* localsplus */
		uint16_t entry;			  /* is_entry in 3.11, then owner */
	} frame;
	struct {
		uint16_t file, name;	    /* co_filename; co_name, then co_qualname */
		uint16_t first_line, lines; /* co_firstlineno; co_lnotab, then co_linetable */
		uint16_t instructions;	    /* co_code_adaptive */
	} code;
	uint16_t ascii_text,
		other_text;   /* The sizes of PyASCIIObject and PyCompactUnicodeObject. */
	uint16_t cached_keys; /* PyHeapTypeObject: ht_cached_keys */

	uint64_t runtime, code_type, string_type; /* Addresses in the process. */
} fg_python_layout;

/* Sets `in->state` to the layout. */
fg_opening fg_python_open(fg_inspection *in);

#endif
