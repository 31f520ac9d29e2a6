/* Stops each thread at its sample, with neither a signal to it nor ptrace.
 *
 * Each CPU gets a reader that is pinned to it. The kernel signals the reader at each sample there,
 * and by waking it preempts the sampled thread. What it then reads is of the moment of the sample
 * if it woke promptly, kept the CPU throughout, and the thread still waits for that CPU.
 *
 * The scheduler lets a waking task preempt reliably only if it is in another session's group. So
 * a reader is a process with a session of its own, which shares the recorder's memory and files. A
 * thread of the recorder lends it its stack and its thread-local storage, and waits. The readers
 * only look into the rings, which the draining thread empties as usual. */
#ifndef FG_RECORD_PERF_PINNED_READERS_H
#define FG_RECORD_PERF_PINNED_READERS_H

#include "record/perf/sampler.h"

/* Start from zero. For the draining thread. */
typedef struct fg_pinned_readers {
	const fg_sampler *sampler;
	const fg_stop_handler *handler;
	struct fg_pinned_reader *each;
	size_t count;
	int filling; /* An eventfd, once there are readers. They set it when a ring needs emptying.
		      */
	bool are_on;
	_Atomic bool must_end;
} fg_pinned_readers;

/* Starts the readers the first time. A `handler` of NULL lets them sleep. */
void fg_pinned_readers_switch(fg_pinned_readers *readers, const fg_sampler *sampler,
			      const fg_stop_handler *handler);

/* No reader will hand in anything more for a sample up to this time. */
uint64_t fg_pinned_readers_settled(const fg_pinned_readers *readers);
void fg_pinned_readers_end(fg_pinned_readers *readers);

#endif
