#include "collapse/formats/perf_script/cookies.h"

#include "lib/base/scan.h"

#define OPENING "DEFERRED CALLCHAIN [cookie: "

static bool take_cookie(fg_str *text, uint64_t *cookie)
{
	size_t digits = 0;

	*cookie = 0;
	for (; digits < text->len && digits < 16 && fg_is_hex_digit(text->data[digits]); digits++)
		*cookie = *cookie << 4 | fg_hex_digit_value(text->data[digits]);
	*text = fg_str_from(*text, digits);
	return digits > 0;
}

bool fg_perf_cookie_of_frame(fg_str line, uint64_t *cookie)
{
	line = fg_str_trim(line);
	return take_cookie(&line, cookie) && fg_scan_take(&line, " (cookie)");
}

bool fg_perf_cookie_of_header(fg_str line, fg_perf_header *header, uint64_t *cookie)
{
	const size_t at = fg_str_find(line, OPENING);

	if (at == line.len)
		return false;
	fg_str rest = fg_str_from(line, at + strlen(OPENING));

	*header = fg_perf_header_parse(fg_str_slice(line, 0, at));
	/* After an event, it would be a tracepoint's payload. */
	return header->event.len == 0 && take_cookie(&rest, cookie) && fg_scan_take(&rest, "]");
}
