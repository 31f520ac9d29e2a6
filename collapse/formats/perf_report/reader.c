/* Chooses a report's event and unit, and notes what the report leaves in doubt. */
#include "collapse/formats/perf_report/reader.h"

#include <math.h>
#include <stdlib.h>

#include "collapse/formats/perf_events/events.h"
#include "collapse/formats/table.h"
#include "collapse/metrics.h"

typedef struct event {
	fg_report_view view;
	bool counted;
} event;

static bool offers(const fg_report_view *view, fg_report_unit unit)
{
	const fg_report_table *table = view->table;

	if (unit == FG_REPORT_IN_SAMPLES)
		return fg_report_has(&table->columns, FG_REPORT_SAMPLES) ||
		       fg_report_shares_are_samples(view);
	return fg_report_has(&table->columns, FG_REPORT_PERIOD) || table->period > 0;
}

static void name_levels(const fg_report_view *view, char levels[FG_LEVELS_SIZE])
{
	const fg_report_columns *columns = &view->table->columns;
	size_t length = 0;

	for (size_t i = 0; i < columns->count && !fg_report_has_graphs(view); i++) {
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
	if (fg_report_has_graphs(view) && view->order_guessed)
		fg_note(notes, "the call graphs do not show their order; took the %s to come first",
			view->callers_first ? "caller" : "callee");
	if (view->unit == FG_REPORT_IN_SAMPLES && table->samples > 0 &&
	    fg_report_has(&table->columns, FG_REPORT_SELF) && !fg_report_shares_are_samples(view))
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
		status = fg_perf_events_finish(&names, true, NULL, measure, error);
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

static fg_report_name *find_names(const fg_report *report)
{
	fg_report_name *names = calloc(report->texts.count + 1, sizeof *names);

	for (size_t i = 0; names && i < report->texts.count; i++) {
		char level;

		names[i].name = fg_report_symbol_name(report->texts.items[i], &level);
		names[i].frame = FG_NONE;
		if (level != 'k')
			continue;
		/* A graph does not mark the kernel's functions, but their own rows do. */
		const uint32_t bare = fg_strings_find(&report->texts, names[i].name);

		names[i].in_kernel = true;
		if (bare != FG_NONE)
			names[bare].in_kernel = true;
	}
	return names;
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
			    fg_report_name *names, fg_error *error)
{
	fg_measure *measure = &builder->profile->measures[0];
	fg_report_unit unit = FG_REPORT_IN_SAMPLES;
	size_t count = 0;
	bool inseparable = false;

	for (size_t i = 0; i < report->table_count; i++) {
		const fg_report_table *table = &report->tables[i];

		for (size_t member = 0;
		     member < table->columns.members && table->end_row > table->first_row; member++)
			events[count++].view = (fg_report_view){report, table, member,
								.builder = builder, .names = names};
	}
	fg_status status = count > 0 ? choose(builder, events, count, &unit, error) : FG_OK;

	for (event *e = events; e < events + count && status == FG_OK; e++) {
		if (!e->counted)
			continue;
		e->view.unit = unit;
		status = fg_report_add_rows(&e->view, error);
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

static fg_status add_report(const fg_report *report, fg_builder *builder, fg_error *error)
{
	size_t most = 1;

	for (size_t i = 0; i < report->table_count; i++)
		most += report->tables[i].columns.members;

	event *events = calloc(most, sizeof *events);
	fg_report_name *names = find_names(report);
	const fg_status status = events && names ? add_events(report, builder, events, names, error)
						 : fg_fail_memory(error);

	free(events);
	free(names);
	return status;
}

static fg_status read_report(fg_builder *builder, fg_error *error)
{
	fg_report report = {0};
	fg_status status = fg_report_parse(&report, builder->reading, error);

	if (status == FG_OK)
		status = add_report(&report, builder, error);
	fg_report_free(&report);
	return status;
}

const fg_reader fg_reader_perf_report = {.name = "perf-report",
					 .description = "perf report --stdio",
					 .traits = FG_SUMMED | FG_TAKES_EVENTS,
					 .probe = fg_report_probe,
					 .build = read_report};
