/* Joins samples to their deferred call chains, for perf.data and `perf script` text alike.
 *
 * With `--call-graph fp,defer` a sample has a cookie in place of its user frames. The kernel walks
 * those once, when the thread returns to user space, and writes them with the same cookie. So all
 * samples of one system call share a chain, and the last of them may even follow it. A thread has
 * one cookie at a time: when the next appears, a chain that has not come is lost. */
#ifndef FG_COLLAPSE_FORMATS_PERF_EVENTS_DEFERRED_H
#define FG_COLLAPSE_FORMATS_PERF_EVENTS_DEFERRED_H

#include "collapse/reader.h"

/* Gets each sample once, with its chain, or with NULL if that never came. Both are the bytes that
 * were handed in, aligned for 64-bit words if they were. */
typedef fg_status fg_perf_deferred_sink(void *context, fg_str sample, const fg_str *chain,
					fg_error *error);

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_perf_deferred {
	fg_perf_deferred_sink *sink;
	void *context;
	const fg_limits *limits;

	fg_strings tids;
	struct fg_perf_deferring_thread *threads;
	size_t capacity;
	uint64_t bytes_held;
} fg_perf_deferred;

fg_status fg_perf_deferred_add_sample(fg_perf_deferred *deferred, uint32_t tid, uint64_t cookie,
				      fg_str sample, fg_error *error);
fg_status fg_perf_deferred_add_chain(fg_perf_deferred *deferred, uint32_t tid, uint64_t cookie,
				     fg_str chain, fg_error *error);

/* These pass on, without a chain, the samples that still wait in one thread or in all. */
fg_status fg_perf_deferred_flush_thread(fg_perf_deferred *deferred, uint32_t tid, fg_error *error);
fg_status fg_perf_deferred_flush(fg_perf_deferred *deferred, fg_error *error);

void fg_perf_deferred_free(fg_perf_deferred *deferred);

#endif
