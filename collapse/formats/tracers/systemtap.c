/* SystemTap's print_stack, print_ustack and sprint_backtrace, each stack followed by a count. */
#include "collapse/formats/table.h"
#include "collapse/formats/tracers/tally.h"

typedef enum line_kind {
	NO_FRAME,
	BARE_FRAME, /* An address or a word, as other tools print too. */
	TYPICAL_FRAME,
} line_kind;

/* [ADDRESS :] SYMBOL+OFFSET/SIZE [MODULE] (inexact) */
static line_kind parse_frame(fg_str text, fg_location *location)
{
	fg_str remark;

	*location = (fg_location){0};
	if (fg_scan_take(&text, "Returning from") || fg_scan_take(&text, "Returning to"))
		(void)fg_scan_take(&text, ":");
	(void)fg_scan_cut_group(&text, " (inexact", ')', &remark);
	if (fg_scan_cut_group(&text, " [", ']', &location->module))
		location->module = fg_scan_without_offset(location->module);

	fg_str symbol = text;
	const bool addressed = fg_str_has_at(text, 0, "0x") && fg_scan_take_address(&symbol, 1);
	const bool named = addressed && fg_scan_take(&symbol, ":");

	location->name = fg_scan_without_offset(named ? symbol : text);
	if (fg_str_equal(location->module, FG_STR("kernel")) ||
	    (addressed && fg_str_has_at(text, 0, "0xffffffff")))
		location->kind = FG_KIND_KERNEL;
	if (named || (location->module.len > 0 && fg_str_has_at(text, location->name.len, "+0x")))
		return TYPICAL_FRAME;
	return text.len > 0 && !fg_str_contains(text, FG_STR(" ")) ? BARE_FRAME : NO_FRAME;
}

/* A frame has an offset, or else leads to a count. Tables of codes look alike, and do neither. */
static bool probe(fg_head head)
{
	bool in_stack = false;
	fg_location location;
	fg_str line;

	while (fg_listing_probe_line(&head, &line)) {
		const fg_str text = fg_str_trim(line);
		const line_kind kind = parse_frame(text, &location);
		const bool typical =
			kind == TYPICAL_FRAME && !fg_str_contains(location.name, FG_STR(";"));

		if ((in_stack && fg_stack_counts_is_count(text)) ||
		    (typical && fg_str_contains(text, FG_STR("+0x"))))
			return true;
		in_stack = typical || (in_stack && (kind != NO_FRAME || text.len == 0));
	}
	return false;
}

static fg_status read_systemtap(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	static const char *const chatter[] = {"Pass ", "WARNING: Missing unwind", "^C", NULL};
	fg_stack_counts tally;
	fg_status status = fg_stack_counts_start(&tally, reading, profile, error);
	fg_location location;
	fg_str line;

	while (status == FG_OK && fg_stack_counts_next_line(&tally, &line)) {
		const fg_str text = fg_str_trim(line);

		if (text.len == 0 || fg_scan_starts_with_any(text, chatter))
			continue;
		if (fg_stack_counts_is_count(text)) {
			status = fg_stack_counts_count(&tally, text, error);
		} else if (parse_frame(text, &location) != NO_FRAME) {
			location.name = fg_stack_counts_name(&tally, location.name);
			fg_stack_counts_push_line(&tally, line, &location);
		} else {
			fg_reading_skip(reading, line, "expected a frame or a count");
		}
	}
	fg_stack_counts_finish(&tally);
	return status;
}

const fg_reader fg_reader_systemtap = {
	.name = "systemtap",
	.traits = FG_SUMMED,
	.description = "SystemTap stacks, each followed by a count",
	.probe = probe,
	.read = read_systemtap,
};
