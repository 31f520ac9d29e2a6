/* What dumps of threads share: backtraces, leaf first, where a frame may go on in later lines. */
#ifndef FG_COLLAPSE_FORMATS_BACKTRACES_DUMP_H
#define FG_COLLAPSE_FORMATS_BACKTRACES_DUMP_H

#include "collapse/builder.h"
#include "collapse/formats/listing.h"
#include "lib/base/scan.h"

/* Set `builder`, and leave the rest 0. */
typedef struct fg_dump {
	fg_builder *builder;
	uint64_t weight;    /* Of the open backtrace, or 0 if there is none. */
	bool line_is_whole; /* Its own form shows that, so the latest line needs no line break. */

	/* The latest frame, which waits for its source line. */
	bool waiting;
	fg_buffer name, module;
} fg_dump;

typedef fg_status fg_dump_line_reader(void *context, fg_str line, fg_error *error);

/* Gives each line to `read_line`, then an empty one, ends the last backtrace and frees `dump`. */
fg_status fg_dump_read(fg_dump *dump, fg_dump_line_reader *read_line, void *context,
		       fg_error *error);

/* Ends the open backtrace, if any, and opens one for `weight` threads, or none for 0. */
fg_status fg_dump_begin(fg_dump *dump, uint64_t weight, fg_error *error);

void fg_dump_frame(fg_dump *dump, fg_str name, fg_str module);

/* Completes the latest frame with FILE:LINE. False if `source` is not that. */
bool fg_dump_source(fg_dump *dump, fg_str source);

/* Ends the open backtrace, whose callers are missing. */
fg_status fg_dump_end_truncated(fg_dump *dump, fg_error *error);

void fg_dump_drop(fg_dump *dump);

/* Skips the line, or drops the open backtrace if the line is the stump of a cut input. */
void fg_dump_refuse_line(fg_dump *dump, fg_str line);

/* Drops the open backtrace if the current line, a part of it, lacks its line break, is not
 * known to be whole, and the latest frame is none that threads start in. */
void fg_dump_refuse_open_end(fg_dump *dump);

static inline size_t fg_dump_depth(const fg_dump *dump)
{
	return dump->builder->depth + dump->waiting;
}

#endif
