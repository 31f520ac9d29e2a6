#include "record/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int fg_ring_map(fg_ring *ring, size_t size)
{
	size_t page = (size_t)getpagesize();
	void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

	if (memory == MAP_FAILED)
		return errno;
	*ring = (fg_ring){ring->fd, memory, (uint8_t *)memory + page, size, 0, 0};
	return 0;
}

void fg_ring_close(fg_ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	close(ring->fd);
}

size_t fg_ring_begin(fg_ring *ring)
{
	ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	return ring->head - ring->tail;
}

const struct perf_event_header *fg_ring_next(fg_ring *ring, uint64_t *scratch)
{
	size_t at = ring->tail & (ring->size - 1), before_end = ring->size - at;
	const struct perf_event_header *header = (const void *)(ring->data + at);

	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
	if (ring->tail >= ring->head || header->size < sizeof *header)
		return NULL;
	ring->tail += header->size;
	if (header->size <= before_end)
		return header;
	memcpy(scratch, header, before_end);
	memcpy((uint8_t *)scratch + before_end, ring->data, header->size - before_end);
	return (const void *)scratch;
}
