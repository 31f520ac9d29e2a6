/* The text of `perf report --stdio`, held whole: what a number means shows only in the others. */
#ifndef FG_COLLAPSE_FORMATS_PERF_REPORT_READER_H
#define FG_COLLAPSE_FORMATS_PERF_REPORT_READER_H

#include "collapse/builder.h"
#include "collapse/formats/perf_report/columns.h"

/* Half the last digit of a printed percentage. */
#define FG_REPORT_ROUNDING 0.005L

/* A frame in a row's call graph. A parent comes before its children. */
typedef struct fg_report_link {
	uint32_t parent, name; /* The parent is FG_NONE at the graph's top. */
	uint32_t indent;
	bool has_value;
	double value; /* With its descendants'. */
} fg_report_link;

typedef struct fg_report_row {
	size_t keys, key_count; /* In the report's `keys`. Inner rows of a hierarchy have fewer. */
	size_t numbers; /* In its `numbers`, one for each member, less those of rows below. */
	size_t rows_below;
	uint32_t first_link, end_link;
	bool single_top; /* Its graph starts with `---`. */
} fg_report_row;

typedef enum fg_report_style {
	FG_REPORT_NO_GRAPH,
	FG_REPORT_TREE,
	FG_REPORT_FLAT,
	FG_REPORT_FOLDED,
} fg_report_style;

typedef struct fg_report_table {
	fg_report_columns columns;
	fg_str events[FG_REPORT_MOST_MEMBERS];
	long double samples, period; /* In all; 0 if rounded, shared by a group, or not given. */
	size_t first_row, end_row;
	fg_report_style style;
	bool whole_values; /* Graphs have counts or periods, not percentages. */
} fg_report_table;

/* Start from {0}. */
typedef struct fg_report {
	fg_strings texts;
	fg_report_table *tables;
	fg_report_row *rows;
	fg_report_numbers *numbers;
	fg_report_link *links;
	uint32_t *keys; /* In `texts`. */
	size_t table_count, row_count, number_count, link_count, key_count;
	size_t table_capacity, row_capacity, number_capacity, link_capacity, key_capacity;
	uint64_t lost;
} fg_report;

bool fg_report_probe(fg_head head);
fg_status fg_report_parse(fg_report *report, fg_reading *reading, fg_error *error);
void fg_report_free(fg_report *report);

typedef enum fg_report_unit {
	FG_REPORT_IN_SAMPLES,
	FG_REPORT_IN_PERIOD,
	FG_REPORT_IN_HUNDREDTHS, /* Of a percent: the report gives no total. */
} fg_report_unit;

/* What one of the report's texts means as a function. */
typedef struct fg_report_name {
	fg_str name; /* Without `[.]` or `[k]`. */
	bool in_kernel;
	uint32_t frame; /* FG_NONE until a stack needs it. */
} fg_report_name;

/* One event of one table, on its way into a profile. */
typedef struct fg_report_view {
	const fg_report *report;
	const fg_report_table *table;
	size_t member;
	fg_report_unit unit;
	long double total;
	fg_builder *builder;
	fg_report_name *names; /* By text. */
	uint64_t frames;       /* In the stacks that the graphs have given so far. */
	bool inseparable;      /* Some row's own samples could not be told from its callees'. */
	bool estimated;	       /* Some weight was shared out among stacks by proportion. */

	/* What fg_report_study_graphs finds. */
	bool callers_first, order_guessed, relative, periods, hides_branches;
} fg_report_view;

static inline const long double *fg_report_numbers_of(const fg_report_view *view,
						      const fg_report_row *row)
{
	return view->report->numbers[row->numbers + view->member].of;
}

static inline bool fg_report_has_graphs(const fg_report_view *view)
{
	/* A group's graphs are those of its leader. */
	return view->table->style != FG_REPORT_NO_GRAPH && view->member == 0;
}

/* Whether each share is a whole number of samples, as when all have the same period. */
bool fg_report_shares_are_samples(const fg_report_view *view);

/* Adds every row in the view's unit, and sets its total. */
fg_status fg_report_add_rows(fg_report_view *view, fg_error *error);

/* The row's key in the first column of that role, or FG_NONE. */
uint32_t fg_report_key(const fg_report_view *view, const fg_report_row *row, fg_report_role role);

uint32_t fg_report_function(const fg_report_view *view, uint32_t text);
uint32_t fg_report_not_shown(const fg_report_view *view);
fg_status fg_report_add(const fg_report_view *view, uint32_t node, long double weight,
			fg_error *error);

/* Works out the -g options, which the text does not state. */
void fg_report_study_graphs(fg_report_view *view);

/* Adds exactly `self`, the row's own weight, as stacks under `base`. */
fg_status fg_report_add_graph(fg_report_view *view, const fg_report_row *row, uint32_t base,
			      long double self, fg_error *error);

#endif
