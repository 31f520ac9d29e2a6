/* From a code object to its function's name, file and lines. */
#ifndef FG_RECORD_RUNTIMES_PYTHON_CODE_H
#define FG_RECORD_RUNTIMES_PYTHON_CODE_H

#include "record/runtimes/python/layout.h"

typedef struct fg_python_code {
	const char *name, *file;
	uint32_t first_line;
	bool is_shim;	    /* The interpreter's own, which tracebacks leave out too. */
	bool starts_thread; /* Its first variable is the threading.Thread. */

	uint64_t fingerprint, globals, checked_at, named_at;
	unsigned confirmations;
	size_t table_size;
	char table[]; /* Of lines, if they are wanted. */
} fg_python_code;

/* NULL if there is no code object at the address. `globals` are those of its frame. */
const fg_python_code *fg_python_find_code(fg_inspection *in, uint64_t address, uint64_t globals);

#endif
