#include "collapse/reader.h"

#include <stdio.h>

#include "lib/base/utf8.h"

enum {
	EXCERPT_BYTES = 72 /* Each may become three. */
};

bool fg_head_next_line(fg_head *head, fg_str *line)
{
	size_t available = head->bytes.len;

	if (!fg_str_next_field(&head->bytes, '\n', line) ||
	    (line->len == available && !head->whole))
		return false;
	while (line->len > 0 && line->data[line->len - 1] == '\r')
		line->len--;
	return true;
}

fg_excerpt fg_excerpt_of(fg_str line)
{
	fg_str all = fg_str_trim(line), rest = all;
	fg_buffer shown = {0};
	fg_excerpt excerpt;

	while (rest.len > 0 && all.len - rest.len < EXCERPT_BYTES)
		fg_utf8_next(&rest);
	fg_utf8_add_printable(&shown, fg_str_slice(all, 0, all.len - rest.len));
	snprintf(excerpt.text, sizeof excerpt.text, "\"%s%s\"", fg_buffer_text(&shown),
		 rest.len > 0 ? "..." : "");
	fg_buffer_free(&shown);
	return excerpt;
}

void fg_reading_skip(fg_reading *reading, fg_str line, const char *cause)
{
	if (reading->skipped++ > 0)
		return;
	reading->first_skipped_line = reading->input->line;
	reading->first_skipped = fg_excerpt_of(line);
	reading->first_skipped_cause = cause;
}

fg_status fg_reading_refuse_weight(const fg_reading *reading, fg_weight_syntax syntax,
				   fg_error *error)
{
	return fg_input_fail(
		reading->input, error, "%s",
		syntax == FG_WEIGHT_NEGATIVE
			? "a weight cannot be negative"
			: "the weight passes 18446744073709551615, the most that fits");
}

void fg_reading_note_perf_flags(const fg_reading *reading, const char *format)
{
	const fg_read_options *options = reading->options;

	if (options->pid || options->tid || options->addrs || options->srcline ||
	    options->event_filter)
		fg_note(reading->notes,
			"--pid, --tid, --addrs, --srcline and --event-filter have no effect on %s",
			format);
}
