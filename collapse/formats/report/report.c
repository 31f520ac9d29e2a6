/* Chooses a report's event and unit, and turns its rows into stacks. */
#include "collapse/formats/report/report.h"

#include <math.h>
#include <stdlib.h>

#include "collapse/formats/perf/events.h"
#include "collapse/formats/table.h"
#include "collapse/metrics.h"

typedef struct event {
	fg_report_view view;
	bool counted;
} event;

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
	const fg_str inlined = FG_STR(" (inlined)");
	char level;
	fg_place place = {.name = fg_report_symbol_name(view->report->texts.items[text], &level)};

	if (fg_str_ends_with(place.name, inlined)) {
		place.name.len -= inlined.len;
		place.kind = FG_KIND_INLINED;
	} else if (level == 'k' || view->in_kernel[text]) {
		place.kind = FG_KIND_KERNEL;
	}
	return fg_builder_frame(view->builder, &place);
}

uint32_t fg_report_not_shown(const fg_report_view *view)
{
	return fg_builder_frame(view->builder, &(fg_place){.name = FG_STR(FG_NOT_SHOWN)});
}

fg_status fg_report_add(const fg_report_view *view, uint32_t node, long double weight,
			fg_error *error)
{
	if (!(weight < 0x1p64L))
		return fg_fail(error, FG_BAD_INPUT, "a row's weight does not fit 64 bits");

	const uint64_t whole = (uint64_t)weight;

	return fg_builder_add(
		view->builder, node,
		view->unit == FG_REPORT_IN_HUNDREDTHS
			? (fg_weight){whole / 100, whole % 100 * (FG_WEIGHT_ONE / 100)}
			: fg_weight_of(whole),
		FG_UNTIMED, error);
}

static bool has_graphs(const fg_report_view *view)
{
	/* A group's graphs are those of its leader. */
	return view->table->style != FG_REPORT_NO_GRAPH && view->member == 0;
}

/* The node for a row's keys. Above a call graph, the function is left to the graph. */
static uint32_t key_node(const fg_report_view *view, const fg_report_row *row)
{
	const fg_report_columns *columns = &view->table->columns;
	const fg_report_column *column = columns->items;
	const bool above_graph = has_graphs(view) && fg_report_has(columns, FG_REPORT_SYMBOL);
	const uint32_t object = fg_report_key(view, row, FG_REPORT_OBJECT);
	const fg_str *texts = view->report->texts.items;

	for (size_t key = 0; key < row->key_count; column++) {
		if (column->role < FG_REPORT_KEY)
			continue;
		fg_place place = {.name = texts[view->report->keys[row->keys + key++]]};
		char level;

		place.name = fg_report_symbol_name(place.name, &level);
		if (column->role == FG_REPORT_COMMAND)
			place.kind = FG_KIND_THREAD;
		else if (level == 'k')
			place.kind = FG_KIND_KERNEL;
		if (column->role >= FG_REPORT_OBJECT && object != FG_NONE &&
		    (column->role == FG_REPORT_OBJECT ||
		     column + 1 == columns->items + columns->count))
			place.module = texts[object];
		if (!above_graph || column->role < FG_REPORT_OBJECT)
			fg_builder_push(view->builder, fg_builder_frame(view->builder, &place));
	}
	if (row->key_count < columns->key_count)
		fg_builder_push(view->builder, fg_report_not_shown(view));
	return fg_builder_end_stack(view->builder, FG_ROOT, FG_ROOT_FIRST);
}

/* Whether each share is a whole number of samples, as when all have the same period. */
static bool shares_are_samples(const fg_report_view *view)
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

static bool offers(const fg_report_view *view, fg_report_unit unit)
{
	const fg_report_table *table = view->table;

	if (unit == FG_REPORT_IN_SAMPLES)
		return fg_report_has(&table->columns, FG_REPORT_SAMPLES) ||
		       shares_are_samples(view);
	return fg_report_has(&table->columns, FG_REPORT_PERIOD) || table->period > 0;
}

/* A row's share, without what rounding alone leaves of an inner row in a hierarchy. */
static long double own_share(const fg_report_view *view, const fg_report_row *row)
{
	const long double share = fg_report_numbers_of(view, row)[FG_REPORT_SELF];

	return share > FG_REPORT_ROUNDING * (long double)(row->rows_below + 1) ? share : 0;
}

static fg_status add_rows(fg_report_view *view, fg_error *error)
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
	if (has_graphs(view))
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
		if (self > 0 && has_graphs(view) && row->key_count == table->columns.key_count)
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

static void name_levels(const fg_report_view *view, char levels[FG_LEVELS_SIZE])
{
	const fg_report_columns *columns = &view->table->columns;
	size_t length = 0;

	for (size_t i = 0; i < columns->count && !has_graphs(view); i++) {
		const fg_str heading = columns->items[i].heading;

		if (columns->items[i].role < FG_REPORT_KEY)
			continue;
		if (length + heading.len >= FG_LEVELS_SIZE) {
			length = 0;
			break;
		}
		memcpy(levels + length, heading.data, heading.len);
		length += heading.len;
		levels[length++] = ';';
	}
	levels[length - (length > 0)] = '\0';
}

static void note_doubts(const fg_report_view *view)
{
	const fg_notes *notes = view->builder->reading->notes;
	const fg_report_table *table = view->table;

	if (view->relative)
		fg_note(notes, "a fractal graph does not say how much ends at an inner frame, so "
			       "callers are estimates; perf report -g graph,0 is exact");
	else if (view->estimated)
		fg_note(notes,
			"with Children in callee order, each function's Self is shared among its "
			"callers by proportion; perf report --no-children is exact");
	if (has_graphs(view) && view->order_guessed)
		fg_note(notes, "the call graphs do not show their order; took the %s to come first",
			view->callers_first ? "caller" : "callee");
	if (view->unit == FG_REPORT_IN_SAMPLES && table->samples > 0 &&
	    fg_report_has(&table->columns, FG_REPORT_SELF) && !shares_are_samples(view))
		fg_note(notes, "counted samples, whose periods differ; --metric period gives the "
			       "shares under Overhead");
}

/* The same weights that the report prints as numbers, where it does. */
static fg_report_unit usual_unit(const event *events, size_t count)
{
	bool samples = true, period = true, period_printed = true;

	for (const event *e = events; e < events + count; e++) {
		if (!e->counted)
			continue;
		samples &= offers(&e->view, FG_REPORT_IN_SAMPLES);
		period &= offers(&e->view, FG_REPORT_IN_PERIOD);
		period_printed &= fg_report_has(&e->view.table->columns, FG_REPORT_PERIOD) &&
				  !fg_report_has(&e->view.table->columns, FG_REPORT_SAMPLES);
	}
	return samples && !period_printed ? FG_REPORT_IN_SAMPLES
	       : period			  ? FG_REPORT_IN_PERIOD
					  : FG_REPORT_IN_HUNDREDTHS;
}

static void ignore_note(void *context, const char *message)
{
	(void)context, (void)message;
}

/* Marks the events that `filter` means, as in perf script text, and describes their period. */
static fg_status select_events(event *events, size_t count, const char *filter, fg_measure *measure,
			       fg_error *error)
{
	fg_perf_events names = {.filter = filter};
	fg_status status = FG_OK;

	for (event *e = events; e < events + count && status == FG_OK; e++)
		if (!fg_perf_events_admit(&names, e->view.table->events[e->view.member],
					  &e->counted))
			status = fg_fail_memory(error);
	if (status == FG_OK)
		status = fg_perf_events_finish(&names, true, &(fg_notes){ignore_note, NULL},
					       measure, error);
	fg_perf_events_free(&names);
	return status;
}

/* The metrics are the events, then "samples" and "period" for the usual event. */
static fg_status choose(fg_builder *builder, event *events, size_t count, fg_report_unit *unit,
			fg_error *error)
{
	const fg_read_options *options = builder->reading->options;
	fg_measure *measure = &builder->profile->measures[0];
	fg_metric *metrics = calloc(count + 2, sizeof *metrics);
	size_t usual = 0, chosen = 0, listed = count;
	bool samples = true, period = true;

	if (!metrics)
		return fg_fail_memory(error);
	fg_status status = select_events(events, count, options->event_filter, measure, error);

	for (size_t i = count; i-- > 0;) {
		const fg_report_view *view = &events[i].view;
		const fg_str name = view->table->events[view->member];

		metrics[i] = (fg_metric){name.len ? name : FG_STR("overhead"), FG_STR("samples"),
					 fg_weight_of((uint64_t)view->table->samples),
					 events[i].counted || options->event_filter};
		usual = events[i].counted ? i : usual;
		samples &= !events[i].counted || offers(view, FG_REPORT_IN_SAMPLES);
		period &= !events[i].counted || offers(view, FG_REPORT_IN_PERIOD);
	}
	if (samples)
		metrics[listed++] =
			(fg_metric){FG_STR("samples"), FG_STR("samples"), .same_samples = true};
	if (period)
		metrics[listed++] = (fg_metric){FG_STR("period"), fg_str_of(measure->unit),
						.same_samples = true};
	if (status == FG_OK)
		status = fg_reading_choose_metric(builder->reading, metrics, listed, usual, &chosen,
						  error);
	if (status == FG_OK && options->metric && chosen < count && count > 1)
		status = select_events(events, count, metrics[chosen].name.data, measure, error);
	*unit = chosen < count		     ? usual_unit(events, count)
		: chosen == count && samples ? FG_REPORT_IN_SAMPLES
					     : FG_REPORT_IN_PERIOD;
	if (*unit != FG_REPORT_IN_PERIOD)
		fg_measure_set_name(measure->unit, *unit == FG_REPORT_IN_SAMPLES
							   ? FG_STR("samples")
							   : FG_STR("percent"));
	free(metrics);
	return status;
}

/* A graph does not mark the kernel's functions, but their own rows do. */
static bool *find_kernel_names(const fg_report *report)
{
	bool *in_kernel = calloc(report->texts.count + 1, sizeof *in_kernel);

	for (size_t i = 0; in_kernel && i < report->texts.count; i++) {
		char level;
		const fg_str name = fg_report_symbol_name(report->texts.items[i], &level);
		const uint32_t bare =
			level == 'k' ? fg_strings_find(&report->texts, name) : FG_NONE;

		if (bare != FG_NONE)
			in_kernel[bare] = true;
	}
	return in_kernel;
}

static void note_hidden(const fg_builder *builder, bool inseparable)
{
	const fg_profile *profile = builder->profile;
	const uint32_t name = fg_strings_find(&profile->strings, FG_STR(FG_NOT_SHOWN));

	for (size_t node = FG_ROOT + 1; node < profile->node_count; node++) {
		if (profile->frames[profile->nodes[node].frame].name != name)
			continue;
		if (inseparable)
			fg_note(builder->reading->notes,
				"with Children and no Symbol column, a row's own stacks cannot be "
				"told from its callees' and count as " FG_NOT_SHOWN
				"; perf report --no-children -g graph,0 shows them");
		else
			fg_note(builder->reading->notes,
				"the report hides some rows or callers, which count "
				"as " FG_NOT_SHOWN
				"; perf report -g graph,0 without filters or limits shows all");
		return;
	}
}

static fg_status add_events(const fg_report *report, fg_builder *builder, event *events,
			    const bool *in_kernel, fg_error *error)
{
	fg_measure *measure = &builder->profile->measures[0];
	fg_report_unit unit = FG_REPORT_IN_SAMPLES;
	size_t count = 0;
	bool inseparable = false;

	for (size_t i = 0; i < report->table_count; i++) {
		const fg_report_table *table = &report->tables[i];

		for (size_t member = 0;
		     member < table->columns.members && table->end_row > table->first_row; member++)
			events[count++].view = (fg_report_view){
				report, table, member, .builder = builder, .in_kernel = in_kernel};
	}
	fg_status status = count > 0 ? choose(builder, events, count, &unit, error) : FG_OK;

	for (event *e = events; e < events + count && status == FG_OK; e++) {
		if (!e->counted)
			continue;
		e->view.unit = unit;
		status = add_rows(&e->view, error);
		measure->samples +=
			(uint64_t)(unit == FG_REPORT_IN_SAMPLES ? fminl(e->view.total, 1e19L)
								: e->view.table->samples);
		name_levels(&e->view, builder->profile->levels);
		note_doubts(&e->view);
		inseparable |= e->view.inseparable;
	}
	measure->lost = report->lost;
	/* Bare counts are taken for samples. */
	measure->stated = unit != FG_REPORT_IN_SAMPLES;
	note_hidden(builder, inseparable);
	return status;
}

static fg_status read_report(fg_reading *reading, fg_profile **profile, fg_error *error)
{
	fg_report report = {0};
	fg_builder builder;
	fg_status status = fg_builder_start(&builder, reading, profile, error);

	if (status == FG_OK)
		status = fg_report_parse(&report, reading, error);

	size_t most = 1;

	for (size_t i = 0; i < report.table_count; i++)
		most += report.tables[i].columns.members;

	event *events = calloc(most, sizeof *events);
	bool *in_kernel = find_kernel_names(&report);

	if (status == FG_OK)
		status = events && in_kernel
				 ? add_events(&report, &builder, events, in_kernel, error)
				 : fg_fail_memory(error);
	free(events);
	free(in_kernel);
	fg_report_free(&report);
	fg_builder_free(&builder);
	return status;
}

const fg_reader fg_reader_perf_report = {.name = "perf-report",
					 .description = "perf report --stdio",
					 .traits = FG_SUMMED | FG_TAKES_EVENTS,
					 .probe = fg_report_probe,
					 .read = read_report};
