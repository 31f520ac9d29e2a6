/* The columns of a `perf report` table, and the cells of its rows. */
#ifndef FG_COLLAPSE_FORMATS_PERF_REPORT_COLUMNS_H
#define FG_COLLAPSE_FORMATS_PERF_REPORT_COLUMNS_H

#include "lib/base/strings.h"

enum {
	FG_REPORT_MOST_COLUMNS = 32,
	FG_REPORT_MOST_MEMBERS = 32,
};

typedef enum fg_report_role {
	FG_REPORT_SELF,
	FG_REPORT_CHILDREN,
	FG_REPORT_SAMPLES,
	FG_REPORT_PERIOD,
	FG_REPORT_OTHER_NUMBER,
	/* The sort keys. */
	FG_REPORT_KEY,
	FG_REPORT_COMMAND,
	FG_REPORT_OBJECT,
	FG_REPORT_SYMBOL,
} fg_report_role;

typedef struct fg_report_column {
	fg_str heading;
	fg_report_role role;
	size_t start, end; /* Of its dots in the rule; 0 if there is none. */
} fg_report_column;

typedef struct fg_report_columns {
	fg_report_column items[FG_REPORT_MOST_COLUMNS];
	size_t count, key_count;
	size_t members; /* A group's events each have a number in every numeric column. */
	unsigned roles; /* A bit for each. */
	fg_str separator;
	bool hierarchy; /* The keys are levels, and a row has one of them. */
} fg_report_columns;

/* One event's numbers in a row, by role. */
typedef struct fg_report_numbers {
	long double of[FG_REPORT_OTHER_NUMBER + 1];
} fg_report_numbers;

typedef struct fg_report_cells {
	fg_report_numbers numbers[FG_REPORT_MOST_MEMBERS];
	fg_str keys[FG_REPORT_MOST_COLUMNS];
	size_t key_count;
} fg_report_cells;

static inline bool fg_report_has(const fg_report_columns *columns, fg_report_role role)
{
	return columns->roles >> role & 1;
}

/* Takes 12, 1.50% or 1,50% off the start of `*text`. */
bool fg_report_take_number(fg_str *text, long double *number, bool *is_percent);

/* Whether `text`, a line without its `#`, is a table's headings. The columns then view it. */
bool fg_report_read_headings(fg_report_columns *columns, fg_str text, size_t members);

/* Whether `line` is the rule of dots, from which the columns then take their places. */
bool fg_report_read_rule(fg_report_columns *columns, fg_str line);

/* Makes up the columns that --quiet left out, if `row` has shares first and a symbol last. */
bool fg_report_guess_columns(fg_report_columns *columns, fg_str row);

bool fg_report_read_row(const fg_report_columns *columns, fg_str line, fg_report_cells *cells);

/* What follows the `[.] ` or `[k] ` in a symbol's cell. `*level` is that letter, or 0. */
fg_str fg_report_symbol_name(fg_str cell, char *level);

#endif
