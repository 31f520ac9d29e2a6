#include "collapse/decode/csv.h"

#include <stdlib.h>

#include "lib/base/any_case.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

bool fg_csv_probe(fg_head head, fg_csv_header_test *is_header)
{
	fg_str line;

	/* VTune reports its progress above the table. */
	while (fg_head_next_line(&head, &line))
		if (fg_str_trim(line).len > 0 &&
		    !fg_scan_starts_with_any(line, FG_LIST("sep=", "vtune: ", "amplxe: ", "war:")))
			return is_header(line);
	return false;
}

bool fg_csv_has_heading(fg_str line, const char *heading)
{
	size_t start = 0;

	for (size_t at = 0; at <= line.len; at++) {
		if (at < line.len && !fg_is_one_of(line.data[at], ",;\t\""))
			continue;
		if (fg_any_case_equal(fg_str_trim(fg_str_slice(line, start, at)),
				      fg_str_of(heading)))
			return true;
		start = at + 1;
	}
	return false;
}

/* Headings may hold unquoted commas if something else separates them. */
static char separator_of(fg_str header)
{
	bool quoted = false;
	char found = ',';

	header = fg_str_trim(header);
	for (size_t at = 0; at < header.len; at++) {
		quoted ^= header.data[at] == '"';
		if (!quoted && header.data[at] == '\t')
			return '\t';
		if (!quoted && header.data[at] == ';')
			found = ';';
	}
	return found;
}

/* Stores the cell at `*at` and moves to its end. False if its quote is not closed. */
static bool take_cell(fg_csv *table, fg_str line, size_t *at)
{
	size_t i = *at;

	/* VTune indents outside the quotes. */
	while (i < line.len && line.data[i] == ' ')
		fg_buffer_add_char(&table->text, line.data[i++]);
	bool quoted = i < line.len && line.data[i] == '"';

	for (i += quoted; i < line.len && (quoted || line.data[i] != table->separator); i++) {
		if (quoted && line.data[i] == '"' && !fg_str_has_at(line, i, "\"\"")) {
			quoted = false;
			continue;
		}
		i += quoted && line.data[i] == '"';
		fg_buffer_add_char(&table->text, line.data[i]);
	}
	*at = i;
	return !quoted;
}

static uint64_t bytes_held(const fg_csv *table)
{
	return (uint64_t)table->text.len + table->cell_count * sizeof *table->ends +
	       table->row_count * sizeof *table->rows;
}

static fg_status add_row(fg_csv *table, fg_str line, const fg_input *input, fg_error *error)
{
	const uint64_t most = fg_limits_most(&input->limits, FG_LIMIT_HELD);
	fg_csv_row row = {.first = table->cell_count, .line = input->line};

	for (size_t at = 0; at <= line.len; at++) {
		row.count += take_cell(table, line, &at);
		if (!FG_APPEND(table->ends, table->cell_count, table->cell_capacity,
			       table->text.len))
			return fg_fail_memory(error);
		if (bytes_held(table) > most)
			return fg_limits_refuse(&input->limits, FG_LIMIT_HELD, "the table", error);
	}
	if (table->text.failed ||
	    !FG_APPEND(table->rows, table->row_count, table->row_capacity, row))
		return fg_fail_memory(error);
	return FG_OK;
}

fg_status fg_csv_read(fg_reading *reading, fg_csv_header_test *is_header, fg_csv *table,
		      fg_error *error)
{
	fg_input *input = reading->input;
	fg_str line;

	while (fg_input_next_line(input, &line)) {
		const bool first = table->row_count == 0;

		if (fg_scan_span(line, " \t,;\"") == line.len || (first && !is_header(line)))
			continue;
		if (first)
			table->separator = separator_of(line);
		const fg_status added = add_row(table, line, input, error);

		if (added != FG_OK)
			return fg_input_locate(input, added, error);
		const size_t count = table->rows[table->row_count - 1].count;

		for (size_t i = 0; first && i < count; i++)
			if (fg_str_trim(fg_csv_cell(table, 0, i)).len > 0)
				table->width = i + 1;
		for (size_t i = table->rows[0].count; i < count; i++)
			if (fg_str_trim(fg_csv_cell(table, table->row_count - 1, i)).len > 0)
				return fg_input_fail(input, error,
						     "more columns than in the header; export with "
						     "a separator that no name or number holds");
		if (count >= table->width)
			continue;
		table->row_count--;
		if (input->unterminated)
			fg_reading_cut(reading, "in the middle of a row");
		else
			fg_reading_skip(reading, line, "it has fewer columns than the header");
	}
	const fg_status status = fg_input_status(input, error);

	if (status == FG_OK && table->row_count == 0)
		return fg_fail(error, FG_BAD_INPUT, "found no header row; expected %s",
			       reading->reader->description);
	return status;
}

void fg_csv_free(fg_csv *table)
{
	fg_buffer_free(&table->text);
	free(table->ends);
	free(table->rows);
}

fg_str fg_csv_cell(const fg_csv *table, size_t row, size_t column)
{
	if (column >= table->rows[row].count)
		return FG_STR("");
	const size_t cell = table->rows[row].first + column;

	return fg_str_slice(fg_buffer_str(&table->text), cell ? table->ends[cell - 1] : 0,
			    table->ends[cell]);
}

size_t fg_csv_column(const fg_csv *table, fg_str heading)
{
	for (size_t i = 0; i < table->width; i++)
		if (fg_any_case_equal(fg_str_trim(fg_csv_cell(table, 0, i)), heading))
			return i;
	return FG_NO_COLUMN;
}
