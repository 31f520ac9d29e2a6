/* The pieces of code in HotSpot's code cache. */
#ifndef FG_RECORD_RUNTIMES_HOTSPOT_BLOBS_H
#define FG_RECORD_RUNTIMES_HOTSPOT_BLOBS_H

#include "record/runtimes/hotspot/structs.h"

typedef enum fg_jvm_blob_kind {
	FG_JVM_STUB,
	FG_JVM_DISPATCH, /* It finds a method and jumps there, and leaves the stack alone. */
	FG_JVM_ADAPTER,	 /* It rearranges the stack between interpreted and compiled code. */
	FG_JVM_INTERPRETER,
	FG_JVM_METHOD,
} fg_jvm_blob_kind;

typedef struct fg_jvm_blob {
	fg_jvm_blob_kind kind;
	const char *name;
	uint64_t address, code, end;
	uint32_t frame_size; /* In bytes, with the return address; or 0. */
	uint64_t identity;   /* It differs from that of any other that was at this address. */
	uint64_t checked_at;

	/* Of a method. */
	uint64_t method, verified_entry, prologue_end;
	uint64_t stubs;		   /* A frame that was deoptimised returns to one of these. */
	uint32_t original_pc_slot; /* Its old return address is then so far into it. */
	uint64_t metadata, scopes, descriptions, descriptions_end;
} fg_jvm_blob;

/* These give NULL if there is none. The first takes an address in its code. */
const fg_jvm_blob *fg_jvm_find_blob(fg_inspection *in, uint64_t pc);
const fg_jvm_blob *fg_jvm_blob_at(fg_inspection *in, uint64_t address);

#endif
