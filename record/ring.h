/* The buffer that one event shares with the kernel. */
#ifndef FG_RECORD_RING_H
#define FG_RECORD_RING_H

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
	uint64_t head, tail;
} fg_ring;

/* `size` is a power of two, and whole pages. Returns 0 or an errno. */
int fg_ring_map(fg_ring *ring, size_t size);
void fg_ring_close(fg_ring *ring);

/* Starts on the records that are there now, and returns their size. */
size_t fg_ring_begin(fg_ring *ring);

/* The next of those records, or NULL. One that wraps around is joined in `scratch`, which holds
 * FG_LARGEST_RECORD bytes. The call after gives its room back to the kernel. */
const struct perf_event_header *fg_ring_next(fg_ring *ring, uint64_t *scratch);

#endif
