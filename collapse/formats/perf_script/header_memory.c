#include "collapse/formats/perf_script/header_memory.h"

#include <stdint.h>

#include "lib/base/array.h"

enum {
	STEP = 16
};

void fg_perf_header_remember(fg_perf_header_memory *memory, const fg_perf_header *header,
			     fg_str line)
{
	fg_perf_header *copy = &memory->header;
	fg_str *const fields[] = {&copy->comm, &copy->pid,    &copy->tid,   &copy->cpu,
				  &copy->time, &copy->period, &copy->event, &copy->frame};

	if (line.len > sizeof memory->text || !header->tid.len || !header->time.len ||
	    !header->event.len || header->frame.len)
		return;
	*copy = *header;
	memcpy(memory->text, line.data, line.len);
	for (size_t i = 0; i < FG_COUNT_OF(fields); i++)
		fields[i]->data = memory->text + (fields[i]->len ? fields[i]->data - line.data : 0);
	memory->length = line.len;
	memset(memory->may_differ, 0, line.len);
	for (size_t i = (size_t)(copy->comm.data - memory->text) + copy->comm.len;
	     memory->text + i < copy->event.data; i++)
		memory->may_differ[i] = fg_is_digit(line.data[i]) ? UINT8_MAX : 0;
}

typedef unsigned char sixteen_bytes __attribute__((vector_size(16)));

/* Whether the sixteen bytes at `at` are the remembered ones, but for digits among the numbers. */
static inline bool are_alike(const fg_perf_header_memory *memory, fg_str line, size_t at)
{
	sixteen_bytes now, before, may_differ;
	uint64_t halves[2];

	memcpy(&now, line.data + at, sizeof now);
	memcpy(&before, memory->text + at, sizeof before);
	memcpy(&may_differ, memory->may_differ + at, sizeof may_differ);
	const sixteen_bytes alike =
		(sixteen_bytes)(now == before) | (may_differ & (sixteen_bytes)(now - '0' < 10));

	memcpy(halves, &alike, sizeof halves);
	return (halves[0] & halves[1]) == UINT64_MAX;
}

bool fg_perf_header_recall(fg_perf_header_memory *memory, fg_str line)
{
	if (line.len != memory->length || line.len < STEP ||
	    !are_alike(memory, line, line.len - STEP))
		return false;
	for (size_t at = 0; at + STEP < line.len; at += STEP)
		if (!are_alike(memory, line, at))
			return false;
	memcpy(memory->text, line.data, line.len);
	return true;
}
