#include "collapse/formats/perf/header_memory.h"

#include "lib/base/array.h"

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
	memory->numbers_start = (size_t)(copy->comm.data - memory->text) + copy->comm.len;
	memory->numbers_end = (size_t)(copy->event.data - memory->text);
}

bool fg_perf_header_recall(fg_perf_header_memory *memory, fg_str line)
{
	const size_t start = memory->numbers_start, end = memory->numbers_end;
	bool alike = true;

	if (line.len != memory->length || memcmp(line.data, memory->text, start) != 0 ||
	    memcmp(line.data + end, memory->text + end, line.len - end) != 0)
		return false;
	/* Without branches, since which digits have changed cannot be foreseen. */
	for (size_t i = start; i < end; i++)
		alike &= (line.data[i] == memory->text[i]) |
			 ((int)fg_is_digit(line.data[i]) & (int)fg_is_digit(memory->text[i]));
	if (alike)
		memcpy(memory->text + start, line.data + start, end - start);
	return alike;
}
