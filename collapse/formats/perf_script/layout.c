#include "collapse/formats/perf_script/layout.h"

#include "collapse/formats/perf_script/cookies.h"
#include "collapse/formats/perf_script/recording.h"
#include "collapse/formats/perf_script/symbol.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

enum {
	COLUMN_WIDTH = 16,	  /* Of a right-aligned command name, and of an address. */
	LEAST_ADDRESS_DIGITS = 6, /* Of one that is not relative to its module. */
	MARK_COUNT = FG_PERF_TIME + 1,
};

bool fg_perf_is_frame(fg_str line)
{
	fg_perf_frame frame;

	return fg_perf_frame_parse(line, &frame) &&
	       (line.data[0] == '\t' || frame.module.len > 0 || frame.inlined ||
		fg_str_starts_with(line, FG_STR("    ")));
}

static bool ends_in_line_number(fg_str line)
{
	size_t end = line.len;

	while (end > 0 && (fg_is_digit(line.data[end - 1]) || line.data[end - 1] == '?'))
		end--;
	return end > 0 && end < line.len && line.data[end - 1] == ':';
}

bool fg_perf_is_source(fg_str line)
{
	return line.len > 2 && line.data[0] == ' ' && line.data[1] == ' ' &&
	       !fg_is_blank(line.data[2]) &&
	       (ends_in_line_number(line) || fg_str_ends_with(line, FG_STR("]")) ||
		(fg_str_ends_with(line, FG_STR(" (inlined)")) && !fg_perf_is_frame(line)) ||
		fg_str_contains(line, FG_STR(" (discriminator ")));
}

bool fg_perf_is_record(const fg_perf_header *header, fg_str line)
{
	/* A tracepoint's payload may hold anything. */
	if (header->event.len > 0)
		line.len = (size_t)(header->event.data - line.data) + header->event.len;
	/* So may a thread's name. */
	if (header->time.len > 0)
		line = fg_str_from(line, (size_t)(header->time.data - line.data));
	return fg_str_contains(line, FG_STR("PERF_RECORD_"));
}

bool fg_perf_is_trailer(fg_str line)
{
	static const char *const openings[] = {"ABI:", "0x", "ilen:", "insn:", "IPC:", NULL};

	return (line.len > 1 && line.data[0] == '|' && fg_is_digit(line.data[1])) ||
	       (fg_str_has_at(line, 0, " ") &&
		fg_scan_starts_with_any(fg_str_from(line, 1), openings));
}

static bool starts_right_aligned(fg_str line)
{
	return line.len > COLUMN_WIDTH && line.data[0] == ' ' &&
	       line.data[COLUMN_WIDTH - 1] != ' ' && line.data[COLUMN_WIDTH] == ' ';
}

static bool ends_in_address(fg_str line)
{
	fg_perf_frame frame;

	return line.len > 2 * COLUMN_WIDTH && line.data[line.len - COLUMN_WIDTH - 1] == ' ' &&
	       fg_perf_frame_parse(fg_str_slice(line, line.len - COLUMN_WIDTH, line.len), &frame) &&
	       frame.address.data + frame.address.len == line.data + line.len;
}

static fg_perf_mark mark_of(const fg_perf_header *header, fg_str line)
{
	if (header->time.len > 0)
		return FG_PERF_TIME;
	if (header->event.len > 0)
		return FG_PERF_EVENT;
	/* perf puts a space after every field. */
	return fg_str_ends_with(line, FG_STR(" ")) || header->frame.len > 0 ||
			       header->tid.len > 0 || header->period.len > 0 ||
			       fg_str_contains(line, FG_STR("    "))
		       ? FG_PERF_PADDING
		       : FG_PERF_NO_HEADER;
}

/* Whether the line is evidently a sample although no frame follows it. */
static bool stands_alone(const fg_perf_header *header, fg_str line)
{
	const bool ends_padded = fg_str_ends_with(line, FG_STR(" "));
	fg_perf_frame frame;

	/* No command name is so long, but a folded stack is. */
	if (header->comm.len >= COLUMN_WIDTH && fg_str_contains(header->comm, FG_STR(";")))
		return false;
	if (header->time.len > 0 && header->tid.len > 0)
		return header->event.len > 0 || header->period.len > 0 || line.data[0] == ' ' ||
		       ends_padded || header->frame.len > 0;
	if (header->time.len > 0)
		return starts_right_aligned(line) ||
		       (header->comm.len == 0 &&
			(ends_padded || header->event.len > 0 || header->frame.len > 0));
	if (starts_right_aligned(line) && (header->event.len > 0 || ends_in_address(line)))
		return true;
	if (header->frame.len > 0 && fg_perf_frame_parse(header->frame, &frame))
		return frame.address.data + frame.address.len - line.data > COLUMN_WIDTH &&
		       (line.data[0] == ' ' || header->comm.len == 0);
	return ends_padded && (starts_right_aligned(line) || header->comm.len == 0 ||
			       (header->event.len > 0 && header->tid.len > 0));
}

/* Any row of a table that starts with a number can be parsed as a frame. This asks for something
 * that only a frame has: an offset, a module, or an address in its column that is no small number.
 */
static bool is_evident_frame(fg_str text, fg_str line)
{
	fg_perf_frame frame;

	if (!fg_perf_frame_parse(text, &frame))
		return false;
	if (frame.offset.len > 0 || frame.inlined ||
	    fg_str_starts_with(frame.module, FG_STR("/")) ||
	    fg_str_starts_with(frame.module, FG_STR("[")))
		return true;
	const size_t end = (size_t)(frame.address.data - line.data) + frame.address.len;

	if (end <= COLUMN_WIDTH || fg_str_has_at(line, end, "  ") ||
	    fg_str_starts_with(fg_str_trim(text), FG_STR("0x")))
		return false;
	return !fg_scan_is_digits(frame.address) ||
	       (fg_str_trim(fg_str_slice(line, end - COLUMN_WIDTH - 1, end)).len ==
			frame.address.len &&
		(line.data[0] == '\t' || frame.address.len >= LEAST_ADDRESS_DIGITS));
}

/* The same for a sample's first line: perf's six or nine decimals, or fields that back each other
 * up. */
static bool is_evident_header(const fg_perf_header *header, fg_str line)
{
	const char *point =
		header->time.len ? memchr(header->time.data, '.', header->time.len) : NULL;
	const size_t decimals =
		point ? (size_t)(header->time.data + header->time.len - point) - 1 : 0;
	const bool padded = fg_str_ends_with(line, FG_STR(" "));

	if (header->frame.len > 0 && is_evident_frame(header->frame, line))
		return true;
	if (header->time.len > 0 && header->tid.len > 0 && header->event.len > 0)
		return true;
	if (header->time.len > 0)
		return (decimals == 6 || decimals == 9) &&
		       (padded || header->tid.len > 0 || header->period.len > 0 ||
			header->frame.len > 0 ||
			(header->event.len > 0 && starts_right_aligned(line)));
	return starts_right_aligned(line) && header->comm.len > 0 &&
	       header->comm.len < COLUMN_WIDTH &&
	       (header->event.len > 0 || (padded && header->frame.len == 0));
}

typedef struct layout_evidence {
	size_t lines, frames;
	size_t evident; /* Of the frames and samples. */
	size_t samples[MARK_COUNT];
	bool chains[MARK_COUNT]; /* Frames followed such a line. */
	fg_perf_header first[MARK_COUNT];
} layout_evidence;

static void tally(layout_evidence *s, const fg_perf_header *header, fg_perf_mark mark)
{
	if (s->samples[mark]++ == 0)
		s->first[mark] = *header;
}

static layout_evidence survey_lines(fg_head head)
{
	fg_perf_mark awaiting = FG_PERF_NO_HEADER;
	fg_perf_header previous = {0};
	bool tallied = false, in_evident_sample = false;
	layout_evidence s = {0};
	fg_str line;

	while (fg_head_next_line(&head, &line)) {
		if (fg_str_trim(line).len == 0 || line.data[0] == '#' || fg_perf_is_trailer(line) ||
		    fg_perf_is_source(line))
			continue;
		fg_perf_header header = fg_perf_header_parse(line);

		if (fg_perf_is_record(&header, line) ||
		    fg_perf_cookie_of_header(line, &(fg_perf_header){0}, &(uint64_t){0}))
			continue;
		fg_perf_mark mark =
			line.data[0] == '\t' ? FG_PERF_NO_HEADER : mark_of(&header, line);
		bool alone = mark != FG_PERF_NO_HEADER && stands_alone(&header, line);
		/* Indented by spaces, a frame looks just like a sample printed with -F ip,sym. */
		bool in_chain =
			awaiting >= FG_PERF_EVENT && header.comm.len == 0 && !previous.frame.len;

		s.lines++;
		if (mark != FG_PERF_TIME && (!alone || (in_chain && mark == FG_PERF_PADDING)) &&
		    fg_perf_is_frame(line)) {
			s.frames++;
			s.evident += (in_evident_sample && line.data[0] == '\t') ||
				     is_evident_frame(line, line);
			if (awaiting != FG_PERF_NO_HEADER && !tallied)
				tally(&s, &previous, awaiting);
			s.chains[awaiting] = tallied = true;
			continue;
		}
		/* Among call chains, it is a sample whose own chain is empty. */
		alone |= mark != FG_PERF_NO_HEADER && s.chains[mark] &&
			 fg_str_ends_with(line, FG_STR(" "));
		if (alone)
			tally(&s, &header, mark);
		in_evident_sample = mark != FG_PERF_NO_HEADER && is_evident_header(&header, line);
		s.evident += in_evident_sample;
		previous = header;
		awaiting = mark;
		tallied = alone;
	}
	return s;
}

fg_perf_layout fg_perf_layout_of(fg_head head)
{
	const layout_evidence s = survey_lines(head);
	fg_perf_mark mark = FG_PERF_TIME;

	while (mark > FG_PERF_NO_HEADER && s.samples[mark] == 0)
		mark--;
	size_t explained = s.frames + s.samples[mark];
	fg_perf_layout layout = {mark, s.first[mark].tid.len > 0, s.first[mark].comm.len > 0,
				 false};

	if (mark == FG_PERF_TIME || (mark == FG_PERF_EVENT && layout.has_id))
		layout.recognised = s.chains[mark] || explained * 2 >= s.lines;
	else
		layout.recognised = explained > 0 && explained * 20 >= s.lines * 19;
	/* A few lines are enough, since others may lack a symbol or have a small address. */
	if (s.evident == 0 || s.evident * 16 < explained)
		layout = (fg_perf_layout){.mark = FG_PERF_NO_HEADER};
	for (fg_str line; !layout.recognised && fg_head_next_line(&head, &line);)
		if (fg_measure_is_comment(line) && fg_perf_recording_opens(line))
			layout = (fg_perf_layout){FG_PERF_TIME, true, true, true};
	return layout;
}

bool fg_perf_layout_admits(const fg_perf_layout *layout, const fg_perf_header *header, fg_str line)
{
	const bool has_id = header->tid.len > 0, has_comm = header->comm.len > 0;

	switch (mark_of(header, line)) {
	case FG_PERF_TIME:
		return true;
	case FG_PERF_EVENT:
		return (has_id || (!layout->has_id && layout->mark != FG_PERF_TIME)) &&
		       (has_comm || !layout->has_comm) && layout->mark >= FG_PERF_EVENT;
	case FG_PERF_PADDING:
		return layout->mark == FG_PERF_PADDING && (has_id || !layout->has_id);
	default:
		return false;
	}
}
