/* The names that runtimes give to the code that they generate: perf maps and jitdump files.
 *
 * A runtime reuses addresses, so a name holds only for a span of time. watch.c opens each
 * process's files while it lives, on the thread that first sees the records. On the thread that
 * names the samples, log.c plays a file back up to a sample's time into a table of what lies
 * where (code_table.h). An address whose owner at that time is in doubt gets no name. */
#ifndef FG_NATIVE_JIT_JIT_H
#define FG_NATIVE_JIT_JIT_H

#include "lib/base/fail.h"
#include "lib/native/jit/options.h"
#include "lib/native/process/records.h"

typedef struct fg_jit fg_jit;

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
 * are found while their process lives. One thread may do this while another does the rest. Live
 * samples should be shown too: they date the lines of perf maps, and limit how long others wait. */
void fg_jit_notice(fg_jit *jit, const fg_record *record);

/* Shows it the same records in time order. False if memory ran out. */
bool fg_jit_apply(fg_jit *jit, const fg_record *record);

/* What was at `address` at `time`. Its texts last until the next fg_jit_apply or later `time`.
 * Times must not decrease. For a live process it may wait a little for the name to be written. */
bool fg_jit_find(fg_jit *jit, uint32_t pid, uint64_t address, uint64_t time, fg_jit_symbol *symbol);

/* No more samples will come, so waiting ends within `grace` nanoseconds. For any thread. */
void fg_jit_stop(fg_jit *jit, uint64_t grace);

/* How many addresses fg_jit_find has named, and how many not. */
void fg_jit_count(const fg_jit *jit, uint64_t *named, uint64_t *unnamed);

/* Notes the files that were refused or damaged. */
void fg_jit_tell(const fg_jit *jit, const fg_notes *notes);

#endif
