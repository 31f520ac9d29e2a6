#include "record/stat/results.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/utf8.h"
#include "lib/io/json.h"
#include "lib/report/table.h"
#include "record/target/program.h"

#define JSON_VERSION 1
#define VALUE_WIDTH 20

/* One line of the output, in any format. A number that is not known is NAN. */
typedef struct result_row {
	const char *event, *scope, *unit, *status;
	double mean, deviation, least, most, running;
	uint64_t runs;
	bool scaled, approximate;
} result_row;

bool fg_count_results_add(fg_count_results *results, fg_str part, const fg_part_counts *counts)
{
	size_t known = results->parts.count;

	if (!FG_RESERVE(results->tallies, results->tally_capacity, known + 1))
		return false;
	results->tallies[known] = (struct fg_part_tallies){0};
	uint32_t number = fg_strings_intern(&results->parts, part);

	if (number == FG_NONE)
		return false;
	struct fg_part_tallies *tallies = &results->tallies[number];

	for (size_t i = 0; i < results->plan->count; i++)
		fg_count_totals_add(&tallies->counts[i], counts->readings[i]);
	fg_count_totals_add(&tallies->elapsed, fg_reading_exact(counts->elapsed));
	fg_count_totals_add(&tallies->visits, fg_reading_exact(counts->visits));
	tallies->approximate |= counts->approximate;
	results->runs += number == 0;
	return true;
}

void fg_count_results_free(fg_count_results *results)
{
	fg_strings_free(&results->parts);
	free(results->tallies);
}

static result_row row_of_tally(const char *event, bool is_time, const fg_count_totals *tally)
{
	bool counted = tally->runs > 0;

	return (result_row){
		.event = event,
		.scope = "all",
		.unit = is_time ? "nanoseconds" : "count",
		.status = !counted ? "not counted" : (tally->scaled ? "scaled" : "counted"),
		.mean = counted ? tally->mean : NAN,
		.deviation = fg_count_totals_deviation(tally),
		.least = counted ? tally->least : NAN,
		.most = counted ? tally->most : NAN,
		.running = counted ? tally->running / tally->enabled : NAN,
		.runs = tally->runs,
		.scaled = counted && tally->scaled,
	};
}

/* The counts, then the elapsed time, and for a region its visits. */
static size_t rows_in_part(const fg_count_results *results, size_t part)
{
	return results->plan->count + (part == 0 ? 1 : 2);
}

static result_row row_at(const fg_count_results *results, size_t part, size_t at)
{
	const struct fg_part_tallies *tallies = &results->tallies[part];

	if (at == results->plan->count)
		return row_of_tally("elapsed", true, &tallies->elapsed);
	if (at > results->plan->count)
		return row_of_tally("visits", false, &tallies->visits);
	const fg_planned_count *count = &results->plan->counts[at];
	const fg_event *event = &count->event;
	result_row r = row_of_tally(event->name, fg_event_is_clock(event), &tallies->counts[at]);

	if (event->user_only || event->kernel_only)
		r.scope = event->user_only ? "user" : "kernel";
	r.approximate = r.runs > 0 && tallies->approximate;
	if (r.approximate)
		r.status = "approximate";
	if (count->source == FG_COUNT_NOT_SUPPORTED)
		r.status = "not supported";
	if (count->source == FG_COUNT_NOT_PERMITTED)
		r.status = "not permitted";
	return r;
}

static void add_readable_value(fg_buffer *out, const result_row *r)
{
	const fg_unit count = {FG_DIMENSION_COUNT, 1, ""};
	bool is_time = strcmp(r->unit, "nanoseconds") == 0;
	int decimals = is_time ? 3 : (r->mean < 1000 && r->mean != round(r->mean) ? 2 : 0);

	if (r->runs == 0) {
		fg_buffer_add_text(out, r->status);
		return;
	}
	uint64_t scale = (uint64_t)pow(10, decimals);
	uint64_t steps = (uint64_t)fmin(round(is_time ? r->mean / 1000 : r->mean * (double)scale),
					(double)INT64_MAX);

	fg_amount_write(out, fg_weight_of(steps / scale), &count);
	if (decimals)
		fg_buffer_printf(out, ".%0*" PRIu64 "%s", decimals, steps % scale,
				 is_time ? " ms" : "");
}

static void add_remarks(fg_buffer *out, const result_row *r, uint64_t all_runs)
{
	if (!isnan(r->deviation)) {
		fg_buffer_add_text(out, "  ± ");
		fg_amount_write_percent(out, r->mean > 0 ? r->deviation / r->mean : 0, 2);
	}
	if (r->scaled) {
		fg_buffer_add_text(out, "  (scaled: counted ");
		fg_amount_write_percent(out, r->running, 1);
		fg_buffer_add_text(out, " of the time)");
	}
	if (r->approximate)
		fg_buffer_add_text(out, "  (approximate)");
	if (r->runs > 0 && r->runs < all_runs)
		fg_buffer_printf(out, "  (in %" PRIu64 " of %" PRIu64 " runs)", r->runs, all_runs);
}

static void write_text_part(const fg_count_results *results, size_t part, fg_buffer *out)
{
	fg_buffer value = {0}, remarks = {0};
	size_t widest = 0;

	for (size_t i = 0; i < rows_in_part(results, part); i++) {
		size_t width = strlen(row_at(results, part, i).event) + strlen(":u");

		widest = width > widest ? width : widest;
	}
	for (size_t i = 0; i < rows_in_part(results, part); i++) {
		result_row r = row_at(results, part, i);

		value.len = remarks.len = 0;
		add_readable_value(&value, &r);
		add_remarks(&remarks, &r, results->runs);
		fg_buffer_printf(out, "%*s  ", VALUE_WIDTH, fg_buffer_text(&value));
		size_t end = out->len + widest;

		fg_buffer_add_text(out, r.event);
		if (strcmp(r.scope, "all") != 0)
			fg_buffer_printf(out, ":%c", r.scope[0]);
		fg_buffer_printf(out, "%*s%s\n", remarks.len ? (int)(end - out->len) : 0, "",
				 fg_buffer_text(&remarks));
	}
	out->failed |= value.failed || remarks.failed;
	fg_buffer_free(&value);
	fg_buffer_free(&remarks);
}

static void write_text(const fg_count_results *results, fg_buffer *out)
{
	fg_utf8_add_printable(out, fg_str_of(results->program));
	if (results->runs > 1)
		fg_buffer_printf(out, " (mean ± standard deviation of %" PRIu64 " runs)",
				 results->runs);
	for (size_t part = 0; part < results->parts.count; part++) {
		fg_buffer_add_text(out, part ? "\nregion " : "");
		fg_utf8_add_printable(out, results->parts.items[part]);
		fg_buffer_add_char(out, '\n');
		write_text_part(results, part, out);
	}
}

static void fill_csv_row(const fg_table *table, size_t at, fg_cell *cells)
{
	const fg_count_results *results = table->context;
	size_t first = rows_in_part(results, 0), each = rows_in_part(results, 1);
	size_t part = at < first ? 0 : 1 + (at - first) / each;
	result_row r = row_at(results, part, at < first ? at : (at - first) % each);
	const fg_cell filled[] = {
		{.text = results->parts.items[part]},
		{.text = fg_str_of(r.event)},
		{.text = fg_str_of(r.scope)},
		{.text = fg_str_of(r.unit)},
		{.text = fg_str_of(r.status)},
		{.number = r.mean},
		{.number = r.deviation},
		{.number = r.least},
		{.number = r.most},
		{.weight = fg_weight_of(r.runs)},
		{.number = r.running},
	};

	memcpy(cells, filled, sizeof filled);
}

static void write_csv(const fg_count_results *results, fg_buffer *out)
{
	const fg_table table = {
		.columns = {{"region", "", FG_CELL_NAME},
			    {"event", "", FG_CELL_WORD},
			    {"scope", "", FG_CELL_WORD},
			    {"unit", "", FG_CELL_WORD},
			    {"status", "", FG_CELL_WORD},
			    {"mean", "", FG_CELL_ESTIMATE},
			    {"stddev", "", FG_CELL_ESTIMATE},
			    {"min", "", FG_CELL_ESTIMATE},
			    {"max", "", FG_CELL_ESTIMATE},
			    {"runs", "", FG_CELL_WEIGHT},
			    {"running_percent", "", FG_CELL_SHARE}},
		.column_count = 11,
		.row_count = results->parts.count * rows_in_part(results, 1) - 1,
		.fill_row = fill_csv_row,
		.context = results,
	};

	fg_table_write(out, &table, FG_TABLE_CSV);
}

static void write_json_part(const fg_count_results *results, size_t part, fg_buffer *out)
{
	fg_json_put_open(out, "counters", '[');
	for (size_t i = 0; i < rows_in_part(results, part); i++) {
		result_row r = row_at(results, part, i);

		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "event", fg_str_of(r.event));
		fg_json_put_text(out, "scope", fg_str_of(r.scope));
		fg_json_put_text(out, "unit", fg_str_of(r.unit));
		fg_json_put_text(out, "status", fg_str_of(r.status));
		fg_json_put_estimate(out, "mean", r.mean);
		fg_json_put_estimate(out, "stddev", r.deviation);
		fg_json_put_estimate(out, "min", r.least);
		fg_json_put_estimate(out, "max", r.most);
		fg_json_put_number(out, "runs", (double)r.runs);
		fg_json_put_estimate(out, "running_percent", 100 * r.running);
		fg_buffer_add_char(out, '}');
	}
	fg_buffer_add_char(out, ']');
}

static void write_json(const fg_count_results *results, fg_buffer *out)
{
	fg_json_put_open(out, NULL, '{');
	fg_json_put_number(out, "version", JSON_VERSION);
	fg_json_put_open(out, "command", '[');
	fg_json_put_text(out, NULL, fg_str_of(results->program));
	fg_buffer_add_char(out, ']');
	fg_json_put_number(out, "runs", (double)results->runs);
	fg_json_put_number(out, "exit_code", fg_exit_code_in_shell(results->exit_code));
	write_json_part(results, 0, out);
	fg_json_put_open(out, "regions", '[');
	for (size_t part = 1; part < results->parts.count; part++) {
		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "name", results->parts.items[part]);
		write_json_part(results, part, out);
		fg_buffer_add_char(out, '}');
	}
	fg_buffer_add_text(out, "]}\n");
}

void fg_count_results_write(const fg_count_results *results, fg_count_format format, fg_buffer *out)
{
	if (format == FG_COUNT_JSON)
		write_json(results, out);
	else if (format == FG_COUNT_CSV)
		write_csv(results, out);
	else
		write_text(results, out);
}
