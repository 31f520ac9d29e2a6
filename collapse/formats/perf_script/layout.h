/* Recognising `perf script` text, and learning from its start which fields were asked for. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_LAYOUT_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_LAYOUT_H

#include "collapse/formats/perf_script/header.h"
#include "collapse/reader.h"

/* What marks the line that opens a sample, from least to most telling. */
typedef enum fg_perf_mark {
	FG_PERF_NO_HEADER, /* As with -F ip,sym: there are only frames and blank lines. */
	FG_PERF_PADDING,
	FG_PERF_EVENT,
	FG_PERF_TIME,
} fg_perf_mark;

typedef struct fg_perf_layout {
	fg_perf_mark mark;
	bool has_id, has_comm;
	bool recognised;
} fg_perf_layout;

fg_perf_layout fg_perf_layout_of(fg_head head);

/* Whether `header`, parsed from `line`, opens a sample in text of this layout. */
bool fg_perf_layout_admits(const fg_perf_layout *layout, const fg_perf_header *header, fg_str line);

/* Whether `line` is a frame, with its tab or after an editor or a web page took that away. */
bool fg_perf_is_frame(fg_str line);

/* Whether `line` has the form of what `-F +srcline` prints below a frame. */
bool fg_perf_is_source(fg_str line);

/* Whether `line` is one of the records that --show-task-events and the like print. */
bool fg_perf_is_record(const fg_perf_header *header, fg_str line);

/* Whether `line` is what further fields print below a sample: registers, branches, code. */
bool fg_perf_is_trailer(fg_str line);

#endif
