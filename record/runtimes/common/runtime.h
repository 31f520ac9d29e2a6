/* Reading a language's own frames from the memory of its process, which is never changed.
 *
 * A runtime is recognised by the symbols that its binary exports (image.h). An inspection is one
 * thread's view of one process, with caches of its own, so no reader ever waits for another. At
 * each sample it fills a capture (capture.h), which record/runtimes/join.h later weaves into the
 * native stack. record/capture/ decides which thread reads, and when.
 *
 * To add a runtime, give it a folder that exports one fg_runtime, and list that in table.c. Then
 * add its versions to tests/programs/runtimes/versions, and a program to tests/snapshot/take.
 * A layout belongs here only if a test runs its version. */
#ifndef FG_RECORD_RUNTIMES_COMMON_RUNTIME_H
#define FG_RECORD_RUNTIMES_COMMON_RUNTIME_H

#include "lib/native/process/address_space.h"
#include "record/runtimes/common/cache.h"
#include "record/runtimes/common/capture.h"
#include "record/runtimes/common/image.h"
#include "record/runtimes/common/memory.h"

/* DWARF's numbers. Runtimes are read on x86-64 alone. */
enum {
	FG_RBP = 6,
	FG_RSP = 7,
	FG_R13 = 13,
	FG_R15 = 15,
	FG_RIP = 16,
};

typedef enum fg_opening {
	FG_OPENING_LATER, /* The runtime has not started yet, or its process is gone. */
	FG_OPENING_DONE,
	FG_OPENING_UNSUPPORTED,
} fg_opening;

enum {
	FG_VERSION_SIZE = 40
};

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_inspection {
	const fg_image *image;
	uint64_t bias;
	bool lines;
	fg_strings *names; /* These two are shared by a thread's inspections. */
	fg_process_memory *memory;

	fg_opening opening;
	const char *advice;	       /* On how to get more out of it, or NULL. */
	char version[FG_VERSION_SIZE]; /* As users know it, once it is open or unsupported. */
	void *state;		       /* The runtime's own. */
	fg_cache cache;
	fg_buffer text;
	uint64_t evaluator[2]; /* As in fg_capture. */

	/* Of the present sample. */
	fg_capture *capture;
	fg_registers registers; /* Of a blocked thread, only the stack pointer and the pc. */
	uint32_t tid;		/* As the process itself knows it. */
	bool is_first_thread;
	uint64_t time;
	bool is_stopped; /* The thread may not have run since. That is checked afterwards. */
	const fg_address_space
		*code; /* The mappings of generated code and of runtimes' binaries, or NULL. */
	const fg_capture *pinned; /* What `pin` made of the sample, or NULL. */
} fg_inspection;

typedef struct fg_runtime {
	const char *name;
	const char *unknown;	    /* The name of a frame that could not be read. */
	const char *supported;	    /* Its versions, in words. */
	const char *const *symbols; /* How their names start. The first marks the runtime. */
	const char *const *modules; /* How the names of its own files start. */
	/* Parts of the names of its own functions: those that only pass a call on, those that do an
	 * operation of the language, such as an addition, and those that start a collection. */
	const char *const *plumbing, *const *operations, *const *collector;
	const char *const
		*libraries; /* How the names start that lead into others linked with it; or NULL. */
	bool has_jit;	 /* Of an interpreter: its generated code stands for the innermost frame. */
	bool needs_stop; /* Its frames change within microseconds. */
	bool writes_perf_map; /* Under --perf-maps. */
	size_t state_size;

	/* Finds the version and the layouts. It is tried again at each sample, with a zeroed state.
	 */
	fg_opening (*open)(fg_inspection *in);
	void (*capture)(fg_inspection *in);
	/* May be NULL. At a stop it takes the place of `capture`, which then follows later. */
	void (*pin)(fg_inspection *in);
	/* May be NULL. The thread did not stand still, so the last capture must teach nothing. */
	void (*retract)(fg_inspection *in);
} fg_runtime;

/* Fills `in->capture`, after the caller has set the fields of the sample. False unless it is open.
 * `holds_thread` says that the thread waits for this call. */
bool fg_inspection_capture(fg_inspection *in, bool holds_thread);
void fg_inspection_retract(fg_inspection *in);
void fg_inspection_free(fg_inspection *in);

/* The rest is for the runtimes. */

/* Where the process has the symbol, or 0. */
uint64_t fg_inspection_symbol(const fg_inspection *in, const char *name);
bool fg_inspection_is_alive(fg_inspection *in); /* The process still runs this program. */
bool fg_inspection_is_in_image(const fg_inspection *in, uint64_t pc);

/* False for a thread that only other libraries run on, which is not worth a search. */
bool fg_inspection_may_be_called(const fg_inspection *in);

/* Takes `in->text` as a name that lasts, and empties it. NULL unless `is_whole`. */
const char *fg_inspection_take_name(fg_inspection *in, bool is_whole);

/* Sets `evaluator` from an exported function. */
void fg_inspection_find_evaluator(fg_inspection *in, const char *name);

#endif
