#include "diff/harnesses/results.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/scan.h"
#include "lib/profile/transform.h"

/* The values of one process are not independent, so more than this many tell no more. */
#define MOST_INDEPENDENT_VALUES 10
/* A shorter measurement says nothing about whether its line came in time. */
#define SHORTEST_TELLING_DURATION 20e6
#define LARGEST_COST 1e18

static fg_str keep(fg_results *results, fg_str text)
{
	const uint32_t number = fg_strings_intern(&results->texts, text.len ? text : FG_STR(""));

	results->failed |= number == FG_NONE;
	return number == FG_NONE ? FG_STR("") : results->texts.items[number];
}

void fg_results_add(fg_results *results, const char *harness, fg_result_row row)
{
	if (row.cost == 0)
		row.cost = row.resolution / 2;
	if (row.name.len == 0 || !(row.cost > 0 && row.cost < LARGEST_COST))
		return;
	row.name = keep(results, row.name);
	row.scope = keep(results, row.scope);
	row.function = keep(results, row.function);
	if (!results->harness)
		results->harness = harness;
	results->failed |=
		!FG_APPEND(results->rows, results->row_count, results->row_capacity, row);
}

/* A number that all the names end in is the count of CPUs, which may differ between the sides. */
static void drop_cpu_count(fg_results *results)
{
	fg_str common = {0};

	for (size_t i = 0; i < results->row_count; i++) {
		const fg_str name = results->rows[i].name;
		const fg_str suffix = fg_str_from(name, fg_scan_without_number(name, '-').len);

		if (!results->rows[i].may_end_in_cpus || (i > 0 && !fg_str_equal(suffix, common)))
			return;
		common = suffix;
	}
	for (size_t i = 0; i < results->row_count; i++) {
		fg_str *name = &results->rows[i].name;

		*name = keep(results, fg_str_slice(*name, 0, name->len - common.len));
	}
}

/* `scopes` is by text: the first scope seen with that name, or NULL if it has had several. */
static void find_clashes(const fg_results *results, const char **scopes)
{
	const fg_result_row *const end = results->rows + results->row_count;

	for (const fg_result_row *row = results->rows; row < end; row++)
		scopes[fg_strings_find(&results->texts, row->name)] = row->scope.data;
	for (const fg_result_row *row = results->rows; row < end; row++) {
		const char **scope = &scopes[fg_strings_find(&results->texts, row->name)];

		if (*scope != row->scope.data)
			*scope = NULL;
	}
}

static void add_values(fg_result *result, const fg_result_row *row)
{
	const double count = fmin(row->count, MOST_INDEPENDENT_VALUES);

	if (result->costs.count == 0 && count > 1 && row->deviation > 0)
		result->costs = (fg_moments){count, row->cost,
					     row->deviation * row->deviation * (count - 1)};
	else
		fg_moments_add(&result->costs, row->cost);
	if (row->is_rate)
		fg_moments_add(&result->rates, 1 / row->cost);
	if (row->cpu > 0)
		fg_moments_add(&result->cpu, row->cpu);
	result->resolution = fmax(result->resolution, row->resolution);
}

static void group_rows(fg_results *results, const char *const *scopes)
{
	fg_strings names = {0};
	fg_buffer name = {0};

	for (size_t i = 0; i < results->row_count && !results->failed; i++) {
		fg_result_row *row = &results->rows[i];

		fg_buffer_set(&name, row->name);
		if (!scopes[fg_strings_find(&results->texts, row->name)] && row->scope.len > 0)
			fg_buffer_printf(&name, FG_SCOPE_MARK "%s", row->scope.data);
		fg_frame_clean_name(&name);

		const fg_result fresh = {.name = keep(results, fg_buffer_str(&name)),
					 .function = row->function};

		row->result = FG_INTERN_WITH(&names, fresh.name, results->items, results->capacity,
					     fresh);
		results->failed |= name.failed || row->result == FG_NONE;
		if (!results->failed)
			add_values(&results->items[row->result], row);
	}
	results->count = names.count;
	for (size_t i = 0; i < results->count; i++) {
		fg_result *result = &results->items[i];
		const fg_moments rates = result->rates;

		if (rates.count > 0)
			result->costs = (fg_moments){rates.count, 1 / rates.mean,
						     rates.squares / pow(rates.mean, 4)};
	}
	fg_strings_free(&names);
	fg_buffer_free(&name);
}

/* A line that follows the last too closely for its measurement was held back, as by `| tail`.
 * Google Benchmark prints repetitions at once, and only the last of them ran just before. */
static void check_gaps(fg_results *results)
{
	bool is_delayed = false;

	for (size_t i = 0; i < results->row_count; i++) {
		fg_result_row *row = &results->rows[i];
		const double gap = (double)(row->gap.to - row->gap.from);

		if (row->gap.to == 0 || (row->duration == 0 && gap >= SHORTEST_TELLING_DURATION))
			continue;
		if (row->duration > 0 && gap >= row->duration / 2)
			continue;
		is_delayed |= (row->duration == 0 || row->duration >= SHORTEST_TELLING_DURATION) &&
			      (i == 0 || row[-1].result != row->result);
		row->gap = (fg_time_span){0};
	}
	for (size_t i = 0; i < results->row_count && is_delayed; i++)
		results->rows[i].gap = (fg_time_span){0};
}

fg_status fg_results_finish(fg_results *results, fg_error *error)
{
	drop_cpu_count(results);

	const char **scopes = calloc(results->texts.count + 1, sizeof *scopes);

	results->failed |= !scopes;
	if (!results->failed) {
		find_clashes(results, scopes);
		group_rows(results, scopes);
	}
	free((void *)scopes);
	if (results->failed)
		return fg_fail_memory(error);
	check_gaps(results);
	return FG_OK;
}

void fg_results_free(fg_results *results)
{
	free(results->rows);
	free(results->items);
	fg_strings_free(&results->texts);
	*results = (fg_results){0};
}
