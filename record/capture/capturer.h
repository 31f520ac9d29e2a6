/* One thread's means to read runtimes: an inspection of each process, and the names found so far.
 */
#ifndef FG_RECORD_CAPTURE_CAPTURER_H
#define FG_RECORD_CAPTURE_CAPTURER_H

#include "lib/native/process/tasks.h"
#include "record/capture/processes.h"

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_capturer {
	fg_processes *processes;
	bool lines;
	const fg_tasks *tasks; /* For `code` in fg_inspection. May be NULL. */
	bool holds_thread;     /* The sampled thread waits for it. */

	fg_capture capture; /* Of the last sample. */
	fg_inspection *last;
	fg_process_memory memory;
	fg_strings names;
	struct fg_inspected *inspected;
} fg_capturer;

/* Sets `capture`. False if the process has no runtime that can be read. */
bool fg_capturer_read(fg_capturer *capturer, fg_watched_process *process, const fg_record *sample,
		      bool is_stopped);

/* The thread of the last capture turns out not to have stood still. */
void fg_capturer_retract(fg_capturer *capturer);

/* Lets go of the processes that have ended. */
void fg_capturer_tidy(fg_capturer *capturer);

/* The names of its captures end here. */
void fg_capturer_free(fg_capturer *capturer);

#endif
