/* The reader of `perf script` text, which is also what fg-record writes.
 *
 * The text has no fixed columns, so layout.c first learns from its start which fields it holds.
 * Each sample is then a header line (header.c) and frame lines, which are parsed once and
 * afterwards known by a number (lines.c). This state is declared here because parts.c gives a
 * copy of it to each thread that reads a part of a large file. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_READER_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_READER_H

#include "collapse/formats/perf_script/build_ids.h"
#include "collapse/formats/perf_script/header_memory.h"
#include "collapse/formats/perf_script/layout.h"
#include "collapse/formats/perf_script/recording.h"
#include "collapse/formats/perf_script/samples.h"

/* How the lines of the open sample have looked. */
typedef struct fg_perf_appearance {
	bool frame_is_from_header; /* It gives way to a call chain. */
	bool tabbed;		   /* Its frames start with a tab, so no other line is one. */
	bool ended;		   /* A blank line has followed it. */
} fg_perf_appearance;

/* What is added here must also be passed to and from the parts, in parts.c. */
typedef struct fg_perf_reader {
	fg_reading *reading;
	fg_perf_layout layout;
	fg_perf_samples samples;
	fg_perf_recording recording;
	fg_perf_build_ids build_ids;
	fg_perf_header_memory last_header;
	fg_perf_appearance sample;
	bool saw_event, saw_module, saw_source, saw_own_comment;
} fg_perf_reader;

/* Takes in `line`, which has just come from the input. May take further lines of its sample. */
fg_status fg_perf_reader_read_line(fg_perf_reader *r, fg_str line, fg_error *error);

/* Ends the last sample, and completes the profile once the input has ended. */
fg_status fg_perf_reader_finish(fg_perf_reader *r, fg_error *error);

/* True only if `line` opens a sample whatever came before it. */
bool fg_perf_reader_always_opens(const fg_perf_reader *r, fg_str line);

/* Has frames named from now on as `r->recording` asks. */
void fg_perf_reader_follow_recording(fg_perf_reader *r);

#endif
