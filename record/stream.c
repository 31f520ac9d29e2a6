#include "record/stream.h"

#include <inttypes.h>

#include "lib/base/utf8.h"
#include "lib/profile/profile.h"

#define ADDRESS_WIDTH 16

void fg_stream_begin(fg_buffer *out, const fg_sampling *sampling)
{
	fg_buffer_printf(out, "# fg: recording=1 event=%s %s=%" PRIu64 " unit=%s\n",
			 sampling->event.name, sampling->period ? "period" : "frequency",
			 sampling->period ? sampling->period : sampling->frequency,
			 sampling->event.unit);
}

void fg_stream_end(fg_buffer *out, const fg_event *event, uint64_t samples, uint64_t lost,
		   uint64_t unsampled)
{
	fg_buffer_printf(out,
			 "# fg: end=recording samples=%" PRIu64 " lost=%" PRIu64
			 " unsampled=%" PRIu64 " unit=%s\n",
			 samples, lost, unsampled, event->unit);
}

void fg_stream_begin_sample(fg_buffer *out, const char *comm, const fg_record *record,
			    const fg_event *event)
{
	fg_str name = fg_str_trim(fg_str_of(comm));

	if (name.len == 0) {
		name = FG_STR("[unnamed]");
	} else if (name.data[0] == '#') { /* Readers would skip the line as a comment. */
		fg_buffer_add_char(out, '_');
		name = fg_str_slice(name, 1, name.len);
	}
	fg_utf8_add_printable(out, name);
	fg_buffer_printf(out, " %d/%d [%03u] %" PRIu64 ".%06" PRIu64 ": %" PRIu64 " %s: \n",
			 (int)record->pid, (int)record->tid, record->sample.cpu,
			 record->time / 1000000000, record->time / 1000 % 1000000,
			 record->sample.period, event->name);
}

void fg_stream_frame(fg_buffer *out, uint64_t address, const char *symbol, const char *module)
{
	char start[1 + ADDRESS_WIDTH + 1];
	size_t at = sizeof start - 1;

	start[at] = ' ';
	do {
		start[--at] = "0123456789abcdef"[address % 16];
		address /= 16;
	} while (address);
	start[--at] = '\t';
	fg_buffer_add(out, (fg_str){start + at, sizeof start - at});
	fg_utf8_add_printable(out, fg_str_of(symbol));
	fg_buffer_add(out, FG_STR(" ("));
	fg_utf8_add_printable(out, fg_str_of(module));
	fg_buffer_add(out, FG_STR(")\n"));
}

void fg_stream_end_sample(fg_buffer *out, bool truncated)
{
	if (truncated)
		fg_stream_frame(out, 0, FG_TRUNCATED, "[unknown]");
	fg_buffer_add_char(out, '\n');
}
