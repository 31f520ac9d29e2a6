/* The end of a recording: what is stopped, awaited and told, and in which order. It shares the
 * recording's state with record/recording.c, and with nothing else. */
#ifndef FG_RECORD_ENDING_H
#define FG_RECORD_ENDING_H

#include "record/destination.h"
#include "record/drain.h"
#include "record/overlap.h"
#include "record/recording.h"
#include "record/summary.h"
#include "record/supervisor.h"

typedef struct fg_recording {
	const fg_recording_options *options;
	const fg_notes *notes;
	fg_target target;
	fg_program *program; /* The target's, if that is a command; else NULL. */
	fg_supervisor supervisor;
	fg_source *source;
	fg_binaries binaries;
	fg_runtimes runtimes;
	fg_regions regions;
	fg_drain drain;
	fg_queue queue;
	fg_summary summary;
	double deadline; /* Of -d, on the clock of fg_clock_seconds; or 0. */
	bool timed_out;

	/* The writing thread has these until it signals `written`. */
	bool ran_short; /* Of memory, in libdw or libelf, whose state must then be left alone. */
	fg_overlap overlap;
	fg_transcriber transcriber;
	fg_destination destination;
	fg_buffer text;
	int written;
	pthread_t writer;
} fg_recording;

/* Joins the writer, and releases the destination. Sets `*exit_code` on success. */
fg_status fg_recording_end(fg_recording *r, int *exit_code, fg_error *error);

#endif
