#include "collapse/formats/call_trees/tree_table.h"

#include "collapse/metrics.h"
#include "lib/base/array.h"
#include "lib/base/scan.h"

typedef struct symbol {
	const char *text, *unit;
	int power;
	uint64_t factor;
} symbol;

static const symbol symbols[] = {
	{"ns", "milliseconds", -6, 1},
	{"\u00b5s", "milliseconds", -3, 1},
	{"\u03bcs", "milliseconds", -3, 1},
	{"us", "milliseconds", -3, 1},
	{"ms", "milliseconds", 0, 1},
	{"s", "milliseconds", 3, 1},
	{"min", "milliseconds", 3, 60},
	{"h", "milliseconds", 3, 3600},
	{"cycle", "cycles", 0, 1},
	{"cycles", "cycles", 0, 1},
	{"Kc", "cycles", 3, 1},
	{"kc", "cycles", 3, 1},
	{"Mc", "cycles", 6, 1},
	{"Gc", "cycles", 9, 1},
	{"Tc", "cycles", 12, 1},
	{"Byte", "bytes", 0, 1},
	{"Bytes", "bytes", 0, 1},
	{"bytes", "bytes", 0, 1},
	{"B", "bytes", 0, 1},
	{"KB", "bytes", 0, 1U << 10},
	{"KiB", "bytes", 0, 1U << 10},
	{"MB", "bytes", 0, 1U << 20},
	{"MiB", "bytes", 0, 1U << 20},
	{"GB", "bytes", 0, 1U << 30},
	{"GiB", "bytes", 0, 1U << 30},
};

typedef struct sheet {
	fg_call_tree tree;
	fg_csv table;
	fg_tree_layout layout;
	const fg_tree_metric *metric;
	char self_mark, total_mark, level_mark, line_mark;
	bool draws_tree;
} sheet;

void fg_tree_layout_offer(fg_tree_layout *layout, fg_tree_metric metric)
{
	for (size_t i = 0; i < layout->metric_count; i++)
		if (fg_str_equal(layout->metrics[i].name, metric.name))
			return;
	if ((metric.self != FG_NO_COLUMN || metric.total != FG_NO_COLUMN) &&
	    layout->metric_count < FG_MOST_TREE_METRICS)
		layout->metrics[layout->metric_count++] = metric;
}

/* The unit after the number in a cell, without any share that follows it. */
static fg_str symbol_text(fg_str cell)
{
	size_t start = 0, end;
	fg_csv_number number;

	if (!fg_csv_parse_number(cell, '.', 0, &number) &&
	    !fg_csv_parse_number(cell, ',', 0, &number))
		return FG_STR("");
	cell = fg_str_trim(number.rest);
	if (fg_str_has_at(cell, 0, "\u00a0") || fg_str_has_at(cell, 0, "\u202f"))
		start = cell.data[0] == '\xc2' ? 2 : 3;
	end = start;
	if (fg_str_has_at(cell, end, "\u00b5") || fg_str_has_at(cell, end, "\u03bc"))
		end += 2;
	while (end < cell.len && fg_is_letter(cell.data[end]))
		end++;
	return fg_str_slice(cell, start, end);
}

static const symbol *find_symbol(fg_str text)
{
	for (size_t i = 0; text.len > 0 && i < FG_COUNT_OF(symbols); i++)
		if (fg_str_equal(text, fg_str_of(symbols[i].text)))
			return &symbols[i];
	return NULL;
}

fg_str fg_tree_table_unit(fg_str cell)
{
	const symbol *found = find_symbol(symbol_text(cell));

	return fg_str_of(found ? found->unit : "");
}

static bool parse_amount(const sheet *s, fg_str cell, char mark, fg_weight *value, double *rounding)
{
	const fg_str text = symbol_text(cell);
	const symbol *found = find_symbol(text);
	fg_csv_number number;

	cell = fg_str_trim(cell);
	if (cell.len == 0 || fg_str_equal(cell, FG_STR("-")))
		return true;
	if (!fg_csv_parse_number(cell, mark, found ? found->power : s->metric->power, &number))
		return false;
	*value = number.value;
	if (text.len > 0 && !(found && fg_str_equal(fg_str_of(found->unit), s->metric->unit)))
		return false;
	const uint64_t factor = found ? found->factor : 1;

	/* `0 s` means none at all, not less than a second. */
	if (!s->metric->counts && !(found && fg_weight_is_zero(*value)))
		*rounding += number.step * (double)factor;
	return factor == 1 || fg_weight_scale(value, (long double)factor);
}

/* Unless the tree is drawn, bars and signs belong to the name, as in Swift's `|| infix(_:_:)`. */
static size_t indent_of(fg_str name, bool drawn, size_t *length)
{
	const size_t indent = fg_scan_span(name, drawn ? " |" : " ");

	*length = indent;
	if (drawn && (fg_str_has_at(name, indent, "+ ") || fg_str_has_at(name, indent, "- ")))
		*length += 2;
	return indent;
}

static fg_status add_row(sheet *s, size_t at, fg_error *error)
{
	const fg_csv *table = &s->table;
	const fg_tree_layout *layout = &s->layout;
	const fg_str name = fg_csv_cell(table, at, layout->name);
	const bool has_level = layout->level != FG_NO_COLUMN;
	fg_tree_row row = {.has_self = s->metric->self != FG_NO_COLUMN};
	fg_csv_number level = {0}, line;
	size_t start;

	row.indent = indent_of(name, s->draws_tree, &start);
	row.location.name = fg_str_trim(fg_str_from(name, start));
	row.location.module = fg_str_trim(fg_csv_cell(table, at, layout->module));
	row.location.file = fg_str_trim(fg_csv_cell(table, at, layout->file));
	if (fg_csv_parse_number(fg_csv_cell(table, at, layout->line), s->line_mark, 0, &line))
		row.location.line = line.value.whole;
	if (!parse_amount(s, fg_csv_cell(table, at, s->metric->self), s->self_mark, &row.self,
			  &row.rounding) ||
	    !parse_amount(s, fg_csv_cell(table, at, s->metric->total), s->total_mark, &row.total,
			  &row.rounding) ||
	    (has_level && (!fg_csv_parse_number(fg_csv_cell(table, at, layout->level),
						s->level_mark, 0, &level) ||
			   level.value.fraction != 0)))
		/* Skipping it would hand its callees to another caller. */
		return fg_fail(
			error, FG_BAD_INPUT, "line %llu: cannot read the numbers of %s as %s",
			(unsigned long long)table->rows[at].line,
			fg_excerpt_of(row.location.name).text, fg_excerpt_of(s->metric->unit).text);
	if (has_level) {
		/* Level 0 is the program. It is no caller, so it closes with the next row. */
		row.indent = level.value.whole ? (size_t)level.value.whole : 1;
		if (level.value.whole == 0 && row.has_self)
			row.total = row.self;
		else if (level.value.whole == 0)
			return FG_OK;
	}
	return fg_call_tree_add(&s->tree, &row, error);
}

static fg_status choose_metric(sheet *s, fg_reading *reading, fg_error *error)
{
	fg_metric metrics[FG_MOST_TREE_METRICS];
	size_t chosen = 0;

	if (s->layout.name == FG_NO_COLUMN || s->layout.metric_count == 0)
		return fg_fail(error, FG_BAD_INPUT,
			       "found no column of functions with one of time, samples or bytes");
	for (size_t i = 0; i < s->layout.metric_count; i++) {
		const fg_tree_metric *metric = &s->layout.metrics[i];

		metrics[i] = (fg_metric){.name = metric->name,
					 .unit = metric->unit,
					 .same_samples = metric->same_samples};
	}
	fg_status status = fg_reading_choose_metric(reading, metrics, s->layout.metric_count, 0,
						    &chosen, error);

	s->metric = &s->layout.metrics[chosen];
	fg_builder_measure(s->tree.builder, s->metric->name, s->metric->unit, true);
	if (status == FG_OK)
		status = fg_csv_decimal_mark(&s->table, s->metric->self, s->metric->counts,
					     &s->self_mark, error);
	if (status == FG_OK)
		status = fg_csv_decimal_mark(&s->table, s->metric->total, s->metric->counts,
					     &s->total_mark, error);
	return status;
}

fg_status fg_tree_table_read(fg_builder *builder, const fg_tree_format *format, fg_error *error)
{
	fg_reading *reading = builder->reading;
	sheet s = {.tree = {builder, .qualify = format->qualify}, .draws_tree = format->draws_tree};
	fg_status status = fg_csv_read(reading, format->is_header, &s.table, error);

	s.layout.level = s.layout.module = s.layout.file = s.layout.line = FG_NO_COLUMN;
	if (status == FG_OK) {
		format->lay_out(&s.table, &s.layout);
		status = choose_metric(&s, reading, error);
	}
	if (status == FG_OK)
		status = fg_csv_decimal_mark(&s.table, s.layout.level, true, &s.level_mark, error);
	if (status == FG_OK && reading->options->lines)
		status = fg_csv_decimal_mark(&s.table, s.layout.line, true, &s.line_mark, error);
	for (size_t row = 1; status == FG_OK && row < s.table.row_count; row++)
		status = add_row(&s, row, error);
	fg_csv_free(&s.table);
	return fg_call_tree_finish(&s.tree, status, error);
}
