#include "diff/experiment/transcript.h"

#include <unistd.h>

#include "diff/harnesses/numbers.h"
#include "lib/base/scan.h"
#include "lib/io/output.h"

enum {
	LONGEST_LINE = 64 * 1024
};

/* Whether what follows a number changes it, as in 1.2k or 1 200. */
static bool goes_on(fg_str rest)
{
	return (rest.len > 0 && fg_is_letter(rest.data[0])) ||
	       (rest.len > 1 && fg_is_one_of(rest.data[0], " _'") && fg_is_digit(rest.data[1]));
}

/* The number is the first in the captured text. Its digits may be grouped by commas. */
static void read_work(fg_transcript *t, fg_str text)
{
	fg_printed_number number = {0};
	size_t start = 0;

	while (start < text.len && !fg_is_digit(text.data[start]))
		start++;

	fg_str digits = fg_str_from(text, start);

	digits.len = fg_scan_span(digits, "0123456789.,eE+");
	while (digits.len > 0 && !fg_is_digit(digits.data[digits.len - 1]))
		digits.len--;
	const fg_str rest = fg_str_from(text, start + digits.len);

	if (goes_on(rest))
		t->status = fg_fail(&t->failure, FG_BAD_INPUT,
				    "--per matched \"%s\", which is no plain number",
				    fg_excerpt_of(text).text);
	else if (!fg_printed_number_parse(digits, '.', &number) || number.value <= 0)
		t->status = fg_fail(&t->failure, FG_BAD_INPUT,
				    "--per matched \"%s\", which holds no amount above 0",
				    fg_excerpt_of(text).text);
	else if (t->work > 0 && t->work != number.value)
		t->status =
			fg_fail(&t->failure, FG_BAD_INPUT,
				"--per matched both %.15g and %.15g; make it match only the line "
				"with the total",
				t->work, number.value);
	t->work = number.value;
}

static void take_line(fg_transcript *t, uint64_t time)
{
	fg_str line = fg_buffer_str(&t->line);
	bool found = false;

	if (t->echoes_whole_lines)
		fg_write_all(STDERR_FILENO, line);
	fg_scan_cut(&line, "\n");
	if (t->seeks_results)
		fg_scanner_add_line(&t->scanner, line, time);
	fg_scan_cut(&line, "\r");
	if (t->work_pattern && t->status == FG_OK)
		t->status = fg_pattern_search(t->work_pattern, line, &found, &t->failure);
	if (found)
		read_work(t, fg_pattern_capture(t->work_pattern, line));
	t->line.len = 0;
}

void fg_transcript_add(fg_transcript *t, fg_str bytes, uint64_t time)
{
	if (!t->echoes_whole_lines)
		fg_write_all(STDERR_FILENO, bytes);
	while (bytes.len > 0) {
		const size_t end = fg_str_find(bytes, "\n");
		const size_t length = end < bytes.len ? end + 1 : end;

		fg_buffer_add(&t->line, fg_str_slice(bytes, 0, length));
		if (end < bytes.len || t->line.len > LONGEST_LINE)
			take_line(t, time);
		bytes = fg_str_from(bytes, length);
	}
}

fg_status fg_transcript_end(fg_transcript *t, uint64_t time, fg_error *error)
{
	if (t->line.len > 0)
		take_line(t, time);
	fg_scanner_end(&t->scanner);
	t->scanner.results.failed |= t->line.failed;
	fg_buffer_free(&t->line);
	if (t->status != FG_OK) {
		*error = t->failure;
		return t->status;
	}
	if (t->work_pattern && t->work == 0)
		return fg_fail(error, FG_BAD_INPUT, "no line that it printed matches --per");
	return FG_OK;
}
