#include "collapse/decode/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/io/temporary.h"

enum {
	MEMORY_LIMIT = 4 << 20,
	MERGE_WINDOW = 16 << 10,
};

/* Moves `size` bytes between memory and the file. */
static bool transfer(fg_spool *spool, bool writing, char *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size && !spool->failure;) {
		off_t at = (off_t)(offset + done);
		ssize_t moved = writing ? pwrite(spool->fd, bytes + done, size - done, at)
					: pread(spool->fd, bytes + done, size - done, at);

		if (moved > 0)
			done += (size_t)moved;
		else if (moved == 0 || errno != EINTR)
			spool->failure = moved == 0 ? EIO : errno;
	}
	return !spool->failure;
}

static void flush(fg_spool *spool)
{
	if (!spool->has_file && !spool->failure) {
		spool->fd = fg_temporary_open();
		spool->has_file = spool->fd >= 0;
		spool->failure = spool->has_file ? 0 : errno;
	}
	if (transfer(spool, true, spool->bytes, spool->used, spool->stored))
		spool->stored += spool->used;
	spool->used = 0;
}

/* The most bytes that whole records fill within `limit`, and at least one record. */
static size_t whole_records(const fg_spool *spool, size_t limit)
{
	const size_t size = spool->record_size;

	return size == 0 || limit < size ? size : limit - limit % size;
}

static size_t at_most(uint64_t size, size_t limit)
{
	return size < limit ? (size_t)size : limit;
}

void fg_spool_append(fg_spool *spool, const void *record)
{
	if (spool->used > 0 && spool->used + spool->record_size > MEMORY_LIMIT)
		flush(spool);
	if (!FG_RESERVE(spool->bytes, spool->capacity, spool->used + spool->record_size))
		spool->failure = ENOMEM;
	if (spool->failure)
		return;
	memcpy(spool->bytes + spool->used, record, spool->record_size);
	spool->used += spool->record_size;
	spool->count++;
}

void fg_spool_rewind(fg_spool *spool)
{
	if (spool->has_file && !spool->reading)
		flush(spool);
	if (spool->has_file)
		spool->used = 0;
	spool->reading = true;
	spool->at = 0;
	spool->fetched = 0;
}

bool fg_spool_next(fg_spool *spool, void *record)
{
	if (spool->at == spool->used) {
		size_t size =
			at_most(spool->stored - spool->fetched, whole_records(spool, MEMORY_LIMIT));

		if (size == 0 || !transfer(spool, false, spool->bytes, size, spool->fetched))
			return false;
		spool->fetched += size;
		spool->used = size;
		spool->at = 0;
	}
	memcpy(record, spool->bytes + spool->at, spool->record_size);
	spool->at += spool->record_size;
	return !spool->failure;
}

/* A sorted stretch of the file, of which the bytes [at, used) of `window` are at hand. */
typedef struct sorted_run {
	char *window;
	size_t at, used;
	uint64_t next, end;
} sorted_run;

static bool refill(fg_spool *spool, sorted_run *from)
{
	from->at = 0;
	from->used = at_most(from->end - from->next, whole_records(spool, MERGE_WINDOW));
	from->next += from->used;
	return from->used > 0 &&
	       transfer(spool, false, from->window, from->used, from->next - from->used);
}

static void sift_down(sorted_run *heap, size_t count, size_t at,
		      int (*compare)(const void *, const void *))
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && compare(heap[child + 1].window + heap[child + 1].at,
						 heap[child].window + heap[child].at) < 0)
			child++;
		if (compare(heap[child].window + heap[child].at, heap[at].window + heap[at].at) >=
		    0)
			return;
		sorted_run held = heap[at];

		heap[at] = heap[child];
		heap[child] = held;
	}
}

static void sort_file(fg_spool *spool, int (*compare)(const void *, const void *))
{
	size_t run_size = whole_records(spool, MEMORY_LIMIT);
	size_t window_size = whole_records(spool, MERGE_WINDOW);

	if (run_size == 0 || window_size == 0)
		return;

	size_t count = (size_t)((spool->stored + run_size - 1) / run_size);
	sorted_run *heap = calloc(count, sizeof *heap);
	char *windows = calloc(count, window_size);
	fg_spool merged = {.record_size = spool->record_size};

	if (!heap || !windows) {
		spool->failure = ENOMEM;
		count = 0;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t start = (uint64_t)i * run_size;
		size_t size = at_most(spool->stored - start, run_size);

		if (transfer(spool, false, spool->bytes, size, start))
			qsort(spool->bytes, size / spool->record_size, spool->record_size, compare);
		transfer(spool, true, spool->bytes, size, start);
		heap[i] =
			(sorted_run){windows + i * window_size, .next = start, .end = start + size};
		refill(spool, &heap[i]);
	}
	for (size_t i = count / 2; i-- > 0 && !spool->failure;)
		sift_down(heap, count, i, compare);
	while (count > 0 && !spool->failure) {
		fg_spool_append(&merged, heap->window + heap->at);
		heap->at += spool->record_size;
		if (heap->at == heap->used && !refill(spool, heap))
			*heap = heap[--count];
		sift_down(heap, count, 0, compare);
	}
	if (spool->failure)
		merged.failure = spool->failure;
	free(heap);
	free(windows);

	fg_spool unsorted = *spool;

	*spool = merged;
	fg_spool_free(&unsorted);
}

void fg_spool_sort(fg_spool *spool, int (*compare)(const void *, const void *))
{
	fg_spool_rewind(spool);
	if (spool->failure || spool->count == 0)
		return;
	if (spool->has_file)
		sort_file(spool, compare);
	else
		qsort(spool->bytes, (size_t)spool->count, spool->record_size, compare);
	fg_spool_rewind(spool);
}

fg_status fg_spool_status(const fg_spool *spool, fg_error *error)
{
	if (spool->failure == ENOMEM)
		return fg_fail_memory(error);
	if (spool->failure)
		return fg_fail(
			error, FG_IO_FAILED,
			"cannot keep a temporary file in %s: %s; set TMPDIR to another folder",
			fg_temporary_folder(), strerror(spool->failure));
	return FG_OK;
}

void fg_spool_free(fg_spool *spool)
{
	if (spool->has_file)
		close(spool->fd);
	free(spool->bytes);
	*spool = (fg_spool){.record_size = spool->record_size};
}
