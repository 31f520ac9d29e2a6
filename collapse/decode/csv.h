/* Tables with commas, semicolons or tabs, as profilers export and spreadsheets save them. A table
 * is held whole, since only a whole column tells what 1,234 means. A row is one line. */
#ifndef FG_COLLAPSE_DECODE_CSV_H
#define FG_COLLAPSE_DECODE_CSV_H

#include "collapse/reader.h"

#define FG_NO_COLUMN SIZE_MAX

typedef struct fg_csv_row {
	size_t first, count; /* Of its cells. */
	uint64_t line;
} fg_csv_row;

/* Start from {0}. Row 0 is the header. */
typedef struct fg_csv {
	fg_buffer text;
	size_t *ends; /* By cell: where it ends in `text`. */
	size_t cell_count, cell_capacity;
	fg_csv_row *rows;
	size_t row_count, row_capacity;
	size_t width; /* Without empty headings at the end. */
	char separator;
} fg_csv;

typedef bool fg_csv_header_test(fg_str line);

typedef struct fg_csv_number {
	fg_weight value;
	double step; /* What its last digit is worth. */
	fg_str rest; /* What follows it, such as a unit. */
} fg_csv_number;

/* Whether a line is a header, by which the probe of a table is answered. */
bool fg_csv_probe(fg_head head, fg_csv_header_test *is_header);

/* Whether a cell of `line` is `heading`, whichever the separator. */
bool fg_csv_has_heading(fg_str line, const char *heading);

/* Passes over titles, `sep=` lines and empty rows. Reports short rows as skipped or cut. */
fg_status fg_csv_read(fg_reading *reading, fg_csv_header_test *is_header, fg_csv *table,
		      fg_error *error);
void fg_csv_free(fg_csv *table);

/* With its indentation. Empty if there is no such column. */
fg_str fg_csv_cell(const fg_csv *table, size_t row, size_t column);
size_t fg_csv_column(const fg_csv *table, fg_str heading);

/* Tells the decimal mark from the column, or else from the others. `counts` says that the column
 * holds whole numbers. Fails if a number could be read in two ways. */
fg_status fg_csv_decimal_mark(const fg_csv *table, size_t column, bool counts, char *mark,
			      fg_error *error);

/* Reads the number at the start of `cell`, times ten to the `power`. */
bool fg_csv_parse_number(fg_str cell, char mark, int power, fg_csv_number *number);

#endif
