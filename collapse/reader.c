#include "collapse/reader.h"

#include <stdio.h>

#include "lib/base/utf8.h"
#include "lib/profile/amount.h"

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

bool fg_head_next_text(fg_head *head, fg_str *line)
{
	while (fg_head_next_line(head, line))
		if ((*line = fg_str_trim(*line)).len > 0)
			return true;
	return false;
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

/* Frames are indented, or divided by semicolons. A shell puts a blank after its own. */
static bool may_hold_frames(fg_str line)
{
	const char *semicolon = line.len > 1 ? memchr(line.data, ';', line.len - 1) : NULL;

	return line.len == 0 || fg_is_blank(line.data[0]) ||
	       (semicolon && !fg_is_blank(semicolon[1]));
}

/* Whether a line that holds no frames is a prompt or a message. It might else be a row of a table,
 * a numbered frame, or what a cut has left of a line. */
static bool is_stray(fg_str line, bool unterminated)
{
	const fg_str text = fg_str_trim(line);

	/* So GitHub Actions and Azure Pipelines start their own lines. */
	if (fg_str_starts_with(text, FG_STR("##[")))
		return true;
	if (text.len == 0 || fg_is_one_of(text.data[0], "#\"0123456789") ||
	    fg_str_contains(text, FG_STR("\t")))
		return false;
	return fg_is_one_of(text.data[text.len - 1], "$#%") ||
	       (!unterminated && (fg_str_contains(text, FG_STR(" ")) ||
				  fg_is_one_of(text.data[text.len - 1], ".:!")));
}

void fg_reading_skip(fg_reading *reading, fg_str line, const char *cause)
{
	const fg_input *input = reading->input;

	if (input->line - input->blank_lines == reading->skipped + 1) {
		reading->leading_lines++;
		reading->prompt_lines += !may_hold_frames(line);
	} else if (!may_hold_frames(line)) {
		reading->stray_lines += is_stray(line, input->unterminated);
	}
	if (reading->skipped++ > 0)
		return;
	reading->first_skipped_line = reading->input->line;
	reading->first_skipped = fg_excerpt_of(line);
	reading->first_skipped_cause = cause;
}

void fg_reading_cut(fg_reading *reading, const char *format, ...)
{
	va_list arguments;

	if (reading->cut)
		return;
	reading->cut = true;
	va_start(arguments, format);
	vsnprintf(reading->how_cut.message, sizeof reading->how_cut.message, format, arguments);
	va_end(arguments);
}

void fg_reading_note_left_out(const fg_reading *reading, const fg_profile *profile,
			      fg_weight weight, const char *what, const char *remedy)
{
	const fg_unit unit = fg_unit_of(profile);
	const double left = fg_weight_value(weight);
	fg_buffer amount = {0};

	if (fg_weight_is_zero(weight))
		return;
	fg_amount_write(&amount, weight, &unit);
	fg_buffer_add_text(&amount, ", ");
	fg_amount_write_percent(&amount, left / (left + fg_weight_value(profile->columns[0].total)),
				1);
	fg_note(reading->notes, "left out %s (%s); %s", what, fg_buffer_text(&amount), remedy);
	fg_buffer_free(&amount);
}

fg_status fg_reading_refuse_weight(const fg_reading *reading, fg_weight_syntax syntax,
				   fg_error *error)
{
	return fg_input_fail(reading->input, error, "%s",
			     syntax == FG_WEIGHT_NEGATIVE ? "a weight cannot be negative"
							  : "the weight" FG_WEIGHT_OVERFLOWS);
}

fg_profile *fg_reading_new_profile(fg_reading *reading, size_t column_count)
{
	reading->guard.most_depth = fg_limits_most(&reading->options->limits, FG_LIMIT_DEPTH);
	reading->guard.most_nodes = fg_limits_most(&reading->options->limits, FG_LIMIT_NODES);
	reading->guard.most_name_bytes = fg_limits_most(&reading->options->limits, FG_LIMIT_NAMES);
	return fg_profile_new_guarded(column_count, &reading->guard);
}
