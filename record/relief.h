/* Threads that empty the rings of samples while the draining thread is kept waiting for a CPU.
 *
 * Without privilege it gets no more CPU than any one thread of the program, and a ring holds only
 * some dozens of samples. These threads wake in turn, and move what has piled up into memory. They
 * hold no lock on a ring, since any of them can lose the CPU for seconds. */
#ifndef FG_RECORD_RELIEF_H
#define FG_RECORD_RELIEF_H

#include <pthread.h>

#include "record/sampler.h"

enum {
	FG_RELIEF_MOST_THREADS = 64
};

/* Start from zero. */
typedef struct fg_relief {
	fg_sampler *sampler;
	int stop; /* An eventfd, once there is a sampler. */
	pthread_t threads[FG_RELIEF_MOST_THREADS];
	_Atomic size_t count, started;
	bool cannot_grow;

	_Atomic(struct fg_rescued *) newest;
	_Atomic size_t bytes;
	_Atomic unsigned in_transit; /* Records that may be in neither a ring nor the list. */
	struct fg_rescued *collected;
} fg_relief;

/* Has enough threads for a program with so many `tasks`: none for most programs. */
void fg_relief_staff(fg_relief *relief, fg_sampler *sampler, size_t tasks);

/* Starts on the rescued records. False if one that has left its ring may not be among them. */
bool fg_relief_begin(fg_relief *relief);

/* The next of those records, in `scratch` of FG_LARGEST_RECORD bytes, or NULL. */
const struct perf_event_header *fg_relief_next(fg_relief *relief, uint64_t *scratch);

/* Ends the threads. What they rescued can still be read, and must be. */
void fg_relief_stop(fg_relief *relief);

#endif
