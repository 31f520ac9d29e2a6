/* Spares parsing a sample's first line if it differs from the last one only in its numbers. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_HEADER_MEMORY_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_HEADER_MEMORY_H

#include "collapse/formats/perf_script/header.h"

/* Start from {0}. */
typedef struct fg_perf_header_memory {
	fg_perf_header header; /* Its views are of `text`. */
	char text[160];
	unsigned char may_differ[160]; /* All ones for each digit between command and event. */
	size_t length;
} fg_perf_header_memory;

/* `header` was parsed from `line`. Only short lines with all the usual fields are kept. */
void fg_perf_header_remember(fg_perf_header_memory *memory, const fg_perf_header *header,
			     fg_str line);

/* If true, `memory->header` is what parsing `line` would give. */
bool fg_perf_header_recall(fg_perf_header_memory *memory, fg_str line);

#endif
