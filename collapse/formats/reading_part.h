/* Dividing a large file, and reading a later part of it on a thread of its own. Whether a part's
 * result counts is for the format to decide, once its first reader has come that far. */
#ifndef FG_COLLAPSE_FORMATS_READING_PART_H
#define FG_COLLAPSE_FORMATS_READING_PART_H

#include <pthread.h>

#include "collapse/reader.h"

/* Aligned to cache lines, so that neighbours in an array do not slow each other's threads. */
typedef struct fg_reading_part {
	_Alignas(128) uint64_t from;
	uint64_t to;
	fg_input input;
	fg_reading reading; /* Its notes are discarded. */
	pthread_t thread;
	bool running;
} fg_reading_part;

/* Takes lines up to a place where a part may start. Returns its offset, or 0 if there is none. */
typedef uint64_t fg_boundary_finder(const void *context, fg_input *input);

/* Fills in where the later parts start and where the last one ends, at most `most_threads` offsets,
 * and returns how many parts there are: 0 if threads cannot help. The input's end is in no part,
 * since it may be cut or close a recording. */
size_t fg_reading_divide(const fg_reading *first, fg_boundary_finder *find, const void *context,
			 uint64_t *bounds, size_t most_threads);

/* `part` must not move until it is closed. */
void fg_reading_part_open(fg_reading_part *part, const fg_reading *first, uint64_t from,
			  uint64_t to);

/* If no thread can be started, `read` is never called. */
void fg_reading_part_start(fg_reading_part *part, void *(*read)(void *), void *context);

void fg_reading_part_wait(fg_reading_part *part);
void fg_reading_part_close(fg_reading_part *part); /* Waits first. */

#endif
