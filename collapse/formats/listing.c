#include "collapse/formats/listing.h"

#include "collapse/formats/folded/line.h"
#include "collapse/formats/perf_script/header.h"

static bool is_folded_stack(fg_str line)
{
	/* Source code, which gdb indents or numbers, and bpftrace's keys hold semicolons too. */
	return fg_folded_is_stack(line) && !fg_is_blank(line.data[0]) &&
	       !fg_str_contains(line, FG_STR("\t")) &&
	       !(fg_folded_take_count(&line, &(fg_weight){0}) == FG_WEIGHT_VALID &&
		 fg_str_ends_with(line, FG_STR("]:")));
}

static bool is_perf_sample(fg_str line)
{
	if (!fg_str_contains(line, FG_STR(": ")))
		return false;
	const fg_perf_header header = fg_perf_header_parse(line);

	if (header.tid.len == 0)
		return false;
	return fg_str_ends_with(line, FG_STR(": ")) ? header.time.len > 0 || header.event.len > 0
						    : header.time.len > 0 && header.event.len > 0;
}

bool fg_listing_probe_line(fg_head *head, fg_str *line)
{
	if (!fg_head_next_line(head, line))
		return false;
	if (!is_folded_stack(*line) && !is_perf_sample(*line))
		return true;
	head->bytes.len = 0;
	return false;
}
