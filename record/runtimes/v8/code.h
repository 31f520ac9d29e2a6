/* From an address in V8's generated code to the functions that run there. */
#ifndef FG_RECORD_RUNTIMES_V8_CODE_H
#define FG_RECORD_RUNTIMES_V8_CODE_H

#include "record/runtimes/v8/heap.h"

typedef enum fg_v8_code_kind {
	FG_V8_NO_CODE, /* None on V8's heap: built in, WebAssembly, or native. */
	FG_V8_STUB,
	FG_V8_REGEXP,
	FG_V8_BASELINE,
	FG_V8_OPTIMISED,
} fg_v8_code_kind;

typedef struct fg_v8_site {
	fg_v8_code_kind kind;
	uint64_t stream, fingerprint, checked_at;
	size_t count; /* Only optimised code says whose it is. */
	fg_runtime_frame frames[];
} fg_v8_site;

/* For a return address, give the byte before. NULL if memory ran out. */
const fg_v8_site *fg_v8_find_site(fg_inspection *in, uint64_t pc);

#endif
