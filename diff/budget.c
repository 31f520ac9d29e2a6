#include "diff/budget.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/pattern.h"
#include "lib/cli/values.h"

static const fg_unit limit_units[] = {
	{FG_DIMENSION_COUNT, 1, ""},	     {FG_DIMENSION_COUNT, 0.01, "%"},
	{FG_DIMENSION_TIME, 1, "ns"},	     {FG_DIMENSION_TIME, 1e3, "us"},
	{FG_DIMENSION_TIME, 1e3, "µs"},	     {FG_DIMENSION_TIME, 1e6, "ms"},
	{FG_DIMENSION_TIME, 1e9, "s"},	     {FG_DIMENSION_BYTES, 1, "B"},
	{FG_DIMENSION_BYTES, 0x1p10, "KiB"}, {FG_DIMENSION_BYTES, 0x1p20, "MiB"},
	{FG_DIMENSION_BYTES, 0x1p30, "GiB"},
};

typedef struct budget_rule {
	fg_pattern *pattern;
	double limit;
	const fg_unit *unit;
} budget_rule;

static fg_status parse(const char *text, budget_rule *parsed, fg_error *error)
{
	const char *equals = strrchr(text, '=');
	const char *unit =
		equals && equals > text ? fg_value_read_number(equals + 1, &parsed->limit) : NULL;

	parsed->pattern = NULL;
	for (size_t i = 0; unit && i < FG_COUNT_OF(limit_units); i++) {
		if (fg_str_equal(fg_str_trim(fg_str_of(unit)), fg_str_of(limit_units[i].name))) {
			parsed->unit = &limit_units[i];
			parsed->limit *= limit_units[i].factor;
			return fg_pattern_compile((fg_str){text, (size_t)(equals - text)},
						  &parsed->pattern, error);
		}
	}
	return fg_fail(
		error, FG_BAD_ARGUMENT,
		"expected REGEX=LIMIT, with a limit such as 5%%, 20ms, 1MiB or a plain weight");
}

fg_status fg_budget_check_syntax(const char *text, fg_error *error)
{
	budget_rule parsed;
	const fg_status status = parse(text, &parsed, error);

	fg_pattern_free(parsed.pattern);
	return status;
}

static fg_status sum_matches(fg_budget *budget, fg_pattern *pattern, const fg_profile *pair,
			     fg_error *error)
{
	bool *matches = calloc(pair->frame_count + 1, sizeof *matches);
	bool *is_inside = calloc(pair->node_count, sizeof *is_inside);
	fg_status status = matches && is_inside ? FG_OK : fg_fail_memory(error);

	for (uint32_t frame = 0; frame < pair->frame_count && status == FG_OK; frame++)
		status = fg_pattern_search(pattern, fg_profile_frame_text(pair, frame).name,
					   &matches[frame], error);
	for (size_t node = 1; node < pair->node_count && status == FG_OK; node++) {
		is_inside[node] =
			is_inside[pair->nodes[node].parent] || matches[pair->nodes[node].frame];
		budget->matched |= is_inside[node];
		budget->weight +=
			is_inside[node] ? fg_weight_value(pair->columns[1].self[node]) : 0;
	}
	free(matches);
	free(is_inside);
	return status;
}

fg_status fg_budget_measure(fg_budget *budget, const char *text, const fg_profile *pair,
			    const fg_unit *unit, fg_error *error)
{
	const double total = fg_weight_value(pair->columns[1].total);
	budget_rule parsed;
	fg_status status = parse(text, &parsed, error);

	*budget = (fg_budget){.text = text};
	if (status == FG_OK && parsed.unit->dimension != FG_DIMENSION_COUNT &&
	    parsed.unit->dimension != unit->dimension)
		status = fg_fail(error, FG_BAD_ARGUMENT,
				 "the weights are %s%s, not %s; give a share or a plain weight",
				 *unit->name ? "in " : "in no stated unit", unit->name,
				 parsed.unit->name);
	if (status == FG_OK)
		status = sum_matches(budget, parsed.pattern, pair, error);
	fg_pattern_free(parsed.pattern);
	if (status != FG_OK) {
		fg_error_prefix(error, "--budget '%s'", text);
		return status;
	}
	budget->share = total > 0 ? budget->weight / total : 0;

	const double used = parsed.unit->dimension != FG_DIMENSION_COUNT
				    ? budget->weight * unit->factor
			    : *parsed.unit->name ? budget->share
						 : budget->weight;

	budget->exceeded = used > parsed.limit * (1 + 1e-9);
	budget->in_doubt = !budget->exceeded && pair->repeats.has_gap[1];
	return FG_OK;
}
