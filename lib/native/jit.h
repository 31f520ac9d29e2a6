/* The names that runtimes give to the code that they generate: perf maps and jitdump files. */
#ifndef FG_NATIVE_JIT_H
#define FG_NATIVE_JIT_H

#include "lib/base/fail.h"
#include "lib/native/perf_record.h"

typedef struct fg_jit fg_jit;

typedef struct fg_jit_options {
	bool live;	  /* The processes are running, and their files may still grow. */
	const char *root; /* Put before every path, or NULL. Must outlive the result. */
} fg_jit_options;

typedef struct fg_jit_symbol {
	const char *name;
	const char *origin; /* "/tmp/perf-PID.map". It lasts as long as the fg_jit. */
	const char *file;   /* Of the source, or NULL. */
	uint32_t line;
	uint64_t start;
} fg_jit_symbol;

fg_jit *fg_jit_new(const fg_jit_options *options); /* NULL if memory ran out. */
void fg_jit_free(fg_jit *jit);			   /* Accepts NULL. */

/* Shows it a record that is no sample as soon as it arrives, with a mapping's path, so that files
 * are found while their process lives. One thread may do this while another does the rest. */
void fg_jit_notice(fg_jit *jit, const fg_record *record);

/* Shows it the same records in time order. False if memory ran out. */
bool fg_jit_apply(fg_jit *jit, const fg_record *record);

/* What was at `address` at `time`. Its texts last until the next fg_jit_apply or later `time`. */
bool fg_jit_find(fg_jit *jit, uint32_t pid, uint64_t address, uint64_t time, fg_jit_symbol *symbol);

/* Notes the files that were refused or damaged. */
void fg_jit_tell(const fg_jit *jit, const fg_notes *notes);

#endif
