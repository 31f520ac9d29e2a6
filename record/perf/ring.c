#include "record/perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* More than a sample holds before its stack: the registers, and a chain of 127 calls. */
#define BEFORE_STACK 2048

int fg_ring_map(fg_ring *ring, size_t size)
{
	size_t page = (size_t)getpagesize();
	void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

	if (memory == MAP_FAILED)
		return errno;
	*ring = (fg_ring){ring->fd, memory, (uint8_t *)memory + page, size, 0};
	return 0;
}

void fg_ring_close(fg_ring *ring)
{
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->size);
	close(ring->fd);
}

static uint64_t head_of(const fg_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

static uint64_t tail_of(const fg_ring *ring)
{
	return __atomic_load_n(&ring->control->data_tail, __ATOMIC_SEQ_CST);
}

size_t fg_ring_used(const fg_ring *ring)
{
	const uint64_t tail = tail_of(ring);

	return head_of(ring) - tail;
}

size_t fg_ring_begin(fg_ring *ring)
{
	const uint64_t tail = tail_of(ring);

	ring->head = head_of(ring);
	return ring->head - tail;
}

static void copy_out(const fg_ring *ring, uint64_t from, size_t size, void *out)
{
	const size_t at = from & (ring->size - 1);
	const size_t first = size < ring->size - at ? size : ring->size - at;

	memcpy(out, ring->data + at, first);
	memcpy((uint8_t *)out + first, ring->data, size - first);
}

/* Once another thread has claimed the record the kernel may overwrite it, so trust nothing here. */
static bool copy_record(const fg_ring *ring, uint64_t *scratch, fg_ring_span *span)
{
	struct perf_event_header header;

	copy_out(ring, span->start, sizeof header, &header);
	if (header.size < sizeof header || header.size > ring->size)
		return false;
	uint64_t *last_word = &scratch[header.size / sizeof *scratch - 1];

	span->end = span->start + header.size;
	span->filled = header.size;
	/* A sample ends with the number of bytes that its stack has filled. */
	copy_out(ring, span->end - sizeof *last_word, sizeof *last_word, last_word);
	if (header.type == PERF_RECORD_SAMPLE && header.size > BEFORE_STACK &&
	    *last_word < (uint64_t)header.size - BEFORE_STACK)
		span->filled = BEFORE_STACK + *last_word;
	copy_out(ring, span->start, span->filled, scratch);
	memcpy(scratch, &header, sizeof header);
	return true;
}

bool fg_ring_peek(const fg_ring *ring, uint64_t limit, uint64_t *scratch, fg_ring_span *span)
{
	do {
		span->start = tail_of(ring);
		if (span->start >= limit || span->start >= head_of(ring))
			return false;
		if (copy_record(ring, scratch, span))
			return true;
	} while (tail_of(ring) != span->start);
	return false;
}

bool fg_ring_claim(fg_ring *ring, const fg_ring_span *span)
{
	return __sync_bool_compare_and_swap(&ring->control->data_tail, span->start, span->end);
}

const struct perf_event_header *fg_ring_next(fg_ring *ring, uint64_t *scratch)
{
	fg_ring_span span;

	while (fg_ring_peek(ring, ring->head, scratch, &span))
		if (fg_ring_claim(ring, &span))
			return (const void *)scratch;
	return NULL;
}

/* Records that were taken stay in place until the kernel has gone round the ring. */
bool fg_ring_newest_sample(const fg_ring *ring, uint64_t *cursor, uint64_t *scratch)
{
	const uint64_t tail = tail_of(ring), head = head_of(ring);
	fg_ring_span newest = {.start = head};
	struct perf_event_header header;

	for (uint64_t at = head - *cursor < ring->size / 2 ? *cursor : tail; at < head;
	     at += header.size) {
		copy_out(ring, at, sizeof header, &header);
		if (header.size < sizeof header)
			break;
		if (header.type == PERF_RECORD_SAMPLE)
			newest.start = at;
	}
	*cursor = head;
	return newest.start != head && copy_record(ring, scratch, &newest) &&
	       head_of(ring) - head < ring->size / 4;
}
