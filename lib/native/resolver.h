/* From records in time order to named stacks: the recorder's and perf.data's common part. */
#ifndef FG_NATIVE_RESOLVER_H
#define FG_NATIVE_RESOLVER_H

#include "lib/native/jit.h"
#include "lib/native/kernel_symbols.h"
#include "lib/native/tasks.h"
#include "lib/native/unwind.h"
#include "lib/profile/profile.h"

#define FG_PLACE_GENERATED "[anon]"
#define FG_PLACE_UNKNOWN "[unknown]"

/* Its texts last until the next record, but `place` as long as the modules and the JIT code. */
typedef struct fg_named_frame {
	uint64_t address;  /* As `perf script` prints it. */
	const char *name;  /* "[unknown]" or "[FILE+0xSTART]" if `named` is false. */
	const char *place; /* The module's path, a JIT's file, or one of FG_PLACE_*. */
	const char *file;  /* Of the source; NULL if unknown or not asked for. */
	uint32_t line;
	uint64_t offset; /* If `has_offset`: from the start of the function that is not inlined. */
	fg_kind kind;	 /* Native, kernel, JIT or inlined. */
	bool named, has_offset;
} fg_named_frame;

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_resolver {
	const fg_arch *arch;  /* NULL to take the kernel's walk of the frame pointers. */
	fg_jit *jit;	      /* Borrowed; may be NULL. */
	const char *kallsyms; /* The path of the kernel's symbols, or NULL to leave it unnamed. */
	bool lines;

	/* The last sample's stack, leaf first. */
	fg_named_frame *frames;
	size_t count, capacity;
	fg_user_stack stack; /* Its `end` tells whether the stack is whole. */

	fg_tasks tasks;
	fg_kernel_symbols kernel;
	bool kernel_loaded;
} fg_resolver;

/* Takes any record, and sets the frames for a sample. False if memory ran out. */
bool fg_resolver_add(fg_resolver *resolver, const fg_record *record);
void fg_resolver_free(fg_resolver *resolver);

#endif
