/* The end of a recording: what is stopped, awaited and told, and in which order. It shares the
 * recording's state with record/recording.c, and with nothing else. */
#ifndef FG_RECORD_ENDING_H
#define FG_RECORD_ENDING_H

#include "lib/base/memory_guard.h"
#include "record/destination.h"
#include "record/overlap.h"
#include "record/recording.h"
#include "record/summary.h"
#include "record/supervisor.h"

typedef struct fg_recording {
	const fg_recording_options *options;
	const fg_notes *notes;
	bool attached;
	fg_program program; /* Unless attached. */
	fg_targets targets;
	fg_supervisor supervisor;
	fg_sampler sampler;
	fg_binaries binaries;
	fg_runtimes runtimes;
	fg_regions regions;
	fg_drain drain;
	fg_queue queue;
	fg_summary summary;
	double deadline; /* Of -d, on the clock of fg_now; or 0. */
	uint64_t stopped_at;
	bool timed_out;

	/* The writing thread has these until it signals `written`. */
	fg_memory_guard memory;
	fg_overlap overlap;
	fg_transcriber transcriber;
	fg_destination destination;
	fg_buffer text;
	int written;
} fg_recording;

/* Joins `writer`, and releases the destination. Sets `*exit_code` on success. */
fg_status fg_recording_end(fg_recording *r, pthread_t writer, int *exit_code, fg_error *error);

#endif
