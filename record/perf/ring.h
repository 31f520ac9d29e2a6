/* The buffer that one event shares with the kernel. */
#ifndef FG_RECORD_PERF_RING_H
#define FG_RECORD_PERF_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	FG_LARGEST_RECORD = 65536
};

typedef struct fg_ring {
	int fd;
	struct perf_event_mmap_page *control; /* NULL until mapped. */
	const uint8_t *data;
	size_t size;
	uint64_t head; /* At the last fg_ring_begin. */
} fg_ring;

typedef struct fg_ring_span {
	uint64_t start, end;
	size_t filled; /* Of a copy. After these bytes only its last word has a meaning. */
} fg_ring_span;

/* `size` is a power of two, and whole pages. Returns 0 or an errno. */
int fg_ring_map(fg_ring *ring, size_t size);
void fg_ring_close(fg_ring *ring);

/* Starts on the records that are there now, and returns their size. */
size_t fg_ring_begin(fg_ring *ring);

/* Takes the next of those records into `scratch`, which holds FG_LARGEST_RECORD bytes, or gives
 * NULL. The unused part of a sample's stack is not copied. */
const struct perf_event_header *fg_ring_next(fg_ring *ring, uint64_t *scratch);

/* Any thread may call these. A peek copies the oldest record if it starts before `limit`. The copy
 * is good only if the claim then succeeds, which gives the room back to the kernel. */
size_t fg_ring_used(const fg_ring *ring);
bool fg_ring_peek(const fg_ring *ring, uint64_t limit, uint64_t *scratch, fg_ring_span *span);
bool fg_ring_claim(fg_ring *ring, const fg_ring_span *span);

/* For a thread that only looks: copies the newest sample after `*cursor`, which starts at 0, and
 * moves that to the end. It takes nothing out of the ring. */
bool fg_ring_newest_sample(const fg_ring *ring, uint64_t *cursor, uint64_t *scratch);

#endif
