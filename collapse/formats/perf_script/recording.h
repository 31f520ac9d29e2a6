/* The comments that open and close fg-record's stream. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_RECORDING_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_RECORDING_H

#include "collapse/reader.h"

/* What the recordings in one input have said. Start from {0}. */
typedef struct fg_perf_recording {
	fg_measure measure; /* Stated once a recording has opened. */
	bool open;
	bool lines, offsets; /* The last one to open was made to show these. */
	uint64_t samples;    /* Since it opened. The reader counts them. */
} fg_perf_recording;

bool fg_perf_recording_opens(fg_str comment);

/* Whether `line` is a closing comment that has all its numbers. */
bool fg_perf_recording_closes(fg_str line);

/* Where a recording opens within `line`, as it does after one that was cut in mid-line. */
const char *fg_perf_recording_find_opening(fg_str line);

/* Takes any `# fg:` comment. */
fg_status fg_perf_recording_read(fg_perf_recording *recording, fg_str comment, fg_reading *reading,
				 fg_error *error);

/* Completes `measure`, which describes the samples that were read. Fails if there are none. */
fg_status fg_perf_recording_finish(fg_perf_recording *recording, fg_reading *reading,
				   fg_measure *measure, fg_error *error);

#endif
