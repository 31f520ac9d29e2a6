/* Turns the rows of one event into stacks whose weights add up to the event's total. */
#include <math.h>

#include "collapse/formats/perf_report/reader.h"
#include "collapse/symbol_text.h"
#include "lib/base/scan.h"

uint32_t fg_report_key(const fg_report_view *view, const fg_report_row *row, fg_report_role role)
{
	const fg_report_column *column = view->table->columns.items;

	for (size_t key = 0; key < row->key_count; column++) {
		if (column->role == role)
			return view->report->keys[row->keys + key];
		key += column->role >= FG_REPORT_KEY;
	}
	return FG_NONE;
}

uint32_t fg_report_function(const fg_report_view *view, uint32_t text)
{
	fg_report_name *known = &view->names[text];
	fg_location location = {.name = known->name};

	if (known->frame != FG_NONE)
		return known->frame;
	if (fg_scan_cut(&location.name, " (inlined)"))
		location.kind = FG_KIND_INLINED;
	else if (known->in_kernel)
		location.kind = FG_KIND_KERNEL;
	known->frame = fg_builder_frame(view->builder, &location);
	return known->frame;
}

uint32_t fg_report_not_shown(const fg_report_view *view)
{
	return fg_builder_named(view->builder, FG_NOT_SHOWN);
}

fg_status fg_report_add(const fg_report_view *view, uint32_t node, long double weight,
			fg_error *error)
{
	if (!(weight < 0x1p64L))
		return fg_fail(error, FG_BAD_INPUT, "a row's weight" FG_WEIGHT_OVERFLOWS);

	const uint64_t whole = (uint64_t)weight;

	return fg_builder_add(
		view->builder, node,
		view->unit == FG_REPORT_IN_HUNDREDTHS
			? (fg_weight){whole / 100, whole % 100 * (FG_WEIGHT_ONE / 100)}
			: fg_weight_of(whole),
		FG_UNTIMED, error);
}

/* The node for a row's keys. Above a call graph, the function is left to the graph. */
static uint32_t key_node(const fg_report_view *view, const fg_report_row *row)
{
	const fg_report_columns *columns = &view->table->columns;
	const fg_report_column *column = columns->items;
	const bool above_graph =
		fg_report_has_graphs(view) && fg_report_has(columns, FG_REPORT_SYMBOL);
	const uint32_t object = fg_report_key(view, row, FG_REPORT_OBJECT);
	const fg_str *texts = view->report->texts.items;

	for (size_t key = 0; key < row->key_count; column++) {
		if (column->role < FG_REPORT_KEY)
			continue;
		fg_location location = {.name = texts[view->report->keys[row->keys + key++]]};
		char level;

		location.name = fg_report_symbol_name(location.name, &level);
		if (column->role == FG_REPORT_OBJECT)
			location.name = fg_module_without_deleted(location.name);
		if (column->role == FG_REPORT_COMMAND)
			location.kind = FG_KIND_THREAD;
		else if (level == 'k')
			location.kind = FG_KIND_KERNEL;
		if (column->role >= FG_REPORT_OBJECT && object != FG_NONE &&
		    (column->role == FG_REPORT_OBJECT ||
		     column + 1 == columns->items + columns->count))
			location.module = texts[object];
		if (!above_graph || column->role < FG_REPORT_OBJECT)
			fg_builder_push(view->builder, fg_builder_frame(view->builder, &location));
	}
	if (row->key_count < columns->key_count)
		fg_builder_push(view->builder, fg_report_not_shown(view));
	return fg_builder_end_stack(view->builder, FG_ROOT, FG_ROOT_FIRST);
}

bool fg_report_shares_are_samples(const fg_report_view *view)
{
	const fg_report_table *table = view->table;
	const bool counted = fg_report_has(&table->columns, FG_REPORT_SAMPLES);

	for (size_t i = table->first_row; i < table->end_row && table->samples > 0; i++) {
		const fg_report_row *row = &view->report->rows[i];
		const long double *numbers = fg_report_numbers_of(view, row);
		const long double samples = numbers[FG_REPORT_SELF] * table->samples / 100;

		if (row->rows_below == 0 &&
		    fabsl(samples - (counted ? numbers[FG_REPORT_SAMPLES] : roundl(samples))) >
			    1.01L * FG_REPORT_ROUNDING * table->samples / 100)
			return false;
	}
	return table->samples > 0;
}

/* A row's share, without what rounding alone leaves of an inner row in a hierarchy. */
static long double own_share(const fg_report_view *view, const fg_report_row *row)
{
	const long double share = fg_report_numbers_of(view, row)[FG_REPORT_SELF];

	return share > FG_REPORT_ROUNDING * (long double)(row->rows_below + 1) ? share : 0;
}

fg_status fg_report_add_rows(fg_report_view *view, fg_error *error)
{
	const fg_report_table *table = view->table;
	const bool samples = view->unit == FG_REPORT_IN_SAMPLES;
	const fg_report_role role = samples ? FG_REPORT_SAMPLES : FG_REPORT_PERIOD;
	const bool exact =
		view->unit != FG_REPORT_IN_HUNDREDTHS && fg_report_has(&table->columns, role);
	const fg_report_row *first = view->report->rows + table->first_row;
	const fg_report_row *end = view->report->rows + table->end_row;
	long double shares = 0, counts = 0, rounding = 0, sum = 0, added = 0;
	fg_status status = FG_OK;

	for (const fg_report_row *row = first; row < end; row++) {
		shares += own_share(view, row);
		counts += fg_report_numbers_of(view, row)[role];
		rounding += own_share(view, row) > 0 ? FG_REPORT_ROUNDING : 0;
	}
	if (!exact && !fg_report_has(&table->columns, FG_REPORT_SELF))
		return fg_fail(
			error, FG_BAD_INPUT,
			"the report has no Overhead or Self column; add overhead to --fields");
	if (!exact && shares > 101 + rounding)
		return fg_fail(error, FG_BAD_INPUT,
			       "the rows add up to %.0Lf%%; several events need their headings, so "
			       "leave out --quiet",
			       shares);

	/* What rounding explains is spread evenly, which keeps each row at its printed share. */
	const bool hides_rows = shares < 100 - rounding;
	const long double nudge = !samples && fabsl(100 - shares) <= rounding
					  ? (100 - shares) * FG_REPORT_ROUNDING / rounding
					  : 0;
	const long double whole = hides_rows || nudge != 0 ? 100 : shares;

	view->total = view->unit == FG_REPORT_IN_HUNDREDTHS ? 10000
		      : samples				    ? table->samples
							    : table->period;
	if (view->total == 0)
		view->total = shares > 0 && hides_rows ? roundl(counts * 100 / shares) : counts;
	if (fg_report_has_graphs(view))
		fg_report_study_graphs(view);
	for (const fg_report_row *row = first; row < end && status == FG_OK; row++) {
		const long double share = own_share(view, row);
		const long double part = share > 0 ? (share + nudge) * view->total : 0;

		if (exact)
			sum += fmaxl(0, fg_report_numbers_of(view, row)[role]);
		else
			sum += samples ? roundl(part / 100) : part / whole;

		const long double self = roundl(sum) - added;

		added += self;
		if (self > 0 && fg_report_has_graphs(view) &&
		    row->key_count == table->columns.key_count)
			status = fg_report_add_graph(view, row, key_node(view, row), self, error);
		else if (self > 0)
			status = fg_report_add(view, key_node(view, row), self, error);
	}
	if (status != FG_OK || added >= view->total)
		return status;
	return fg_report_add(
		view, fg_profile_child(view->builder->profile, FG_ROOT, fg_report_not_shown(view)),
		view->total - added, error);
}
