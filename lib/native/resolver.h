/* From records in time order to named stacks, for fg-record and the perf.data reader alike.
 *
 * Side-band records (mappings, forks, execs) keep a picture of each process up to date. A sample
 * then takes two steps: unwinding gives its user frames as addresses in modules, and naming gives
 * their functions, inlined calls and lines. A caller may change the frames in between, or name only
 * the addresses that are new to it. A resolver belongs to one thread. */
#ifndef FG_NATIVE_RESOLVER_H
#define FG_NATIVE_RESOLVER_H

#include "lib/native/jit/jit.h"
#include "lib/native/kernel/kallsyms.h"
#include "lib/native/process/tasks.h"
#include "lib/native/unwind/unwind.h"
#include "lib/profile/profile.h"

#define FG_MODULE_GENERATED "[anon]"
#define FG_MODULE_UNKNOWN "[unknown]"

/* Its texts last until the next record, but `module_path` as long as the modules and the JIT code.
 */
typedef struct fg_named_frame {
	uint64_t address;	 /* As `perf script` prints it. */
	const char *name;	 /* "[unknown]" or "[FILE+0xSTART]" if `named` is false. */
	const char *module_path; /* The module's path, a JIT's file, or one of FG_MODULE_*. */
	const char *file;	 /* Of the source; NULL if unknown or not asked for. */
	uint32_t line;
	uint64_t offset; /* If `has_offset`: from the start of the function that is not inlined. */
	fg_kind kind;	 /* Native, kernel, JIT or inlined. */
	bool named, has_offset;
} fg_named_frame;

/* As fg_kernel_symbols_find. */
typedef const char *fg_kernel_lookup(void *kernel, uint64_t address, const char **module);

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_resolver {
	const fg_arch *arch; /* NULL to take the kernel's walk of the frame pointers. */
	fg_jit *jit;	     /* Borrowed; may be NULL. */
	fg_kernel_lookup *find_in_kernel; /* NULL if the recorded kernel is the running one. */
	void *kernel;
	bool lines;

	fg_user_stack stack;	/* From the last unwinding. */
	fg_named_frame *frames; /* From the last naming, leaf first. */
	size_t count, capacity;

	fg_tasks tasks;
	fg_kernel_symbols running_kernel;
	bool running_kernel_loaded;
} fg_resolver;

/* Takes a record that is no sample. This and the rest give false if memory ran out. */
bool fg_resolver_apply(fg_resolver *resolver, const fg_record *record);

/* The first step: sets `stack`. */
bool fg_resolver_unwind(fg_resolver *resolver, const fg_record *record);

/* The second step: sets `frames` to the sample's kernel frames and those of `stack`. */
bool fg_resolver_name(fg_resolver *resolver, const fg_record *record);

/* The same in parts, for a caller that has frames of its own. The first starts anew. */
bool fg_resolver_name_kernel(fg_resolver *resolver, const fg_record *record);
bool fg_resolver_add_native(fg_resolver *resolver, const fg_record *record,
			    const fg_native_frame *frame);
bool fg_resolver_add(fg_resolver *resolver, fg_named_frame frame);

/* The second step for one instruction of the sample. For a caller, give the byte before the return
 * address. */
bool fg_resolver_name_address(fg_resolver *resolver, const fg_record *record, uint64_t address,
			      bool in_kernel);
void fg_resolver_free(fg_resolver *resolver);

#endif
