/* docs/comparing.md documents this shape. Within a version, fields are only ever added. */
#include "diff/report/reports.h"

#include <math.h>

#include "diff/analysis/phrases.h"
#include "diff/analysis/verdict.h"
#include "lib/io/json.h"
#include "lib/report/summary.h"

enum {
	VERSION = 1,
	DEFAULT_CHANGES = 50,
};

static void add_estimate(fg_buffer *out, const fg_estimate *estimate)
{
	const double change = estimate->after - estimate->before;

	fg_json_put_estimate(out, "before", estimate->before);
	fg_json_put_estimate(out, "after", estimate->after);
	fg_json_put_estimate(out, "change", change);
	fg_json_put_estimate(out, "change_percent",
			     estimate->before > 0 ? change / estimate->before * 100 : NAN);
	if (isnan(estimate->low)) {
		fg_json_put_number(out, "interval", NAN);
		return;
	}
	fg_json_put_open(out, "interval", '[');
	fg_json_put_estimate(out, NULL, estimate->low);
	fg_json_put_estimate(out, NULL, estimate->high);
	fg_buffer_add_char(out, ']');
}

static void add_path(fg_buffer *out, const fg_profile *profile, uint32_t node)
{
	fg_buffer path = {0};
	fg_str name;

	fg_phrase_stack(&path, profile, node);
	fg_json_put_open(out, "path", '[');
	for (fg_str rest = fg_buffer_str(&path); fg_str_next_field(&rest, ';', &name);)
		fg_json_put_text(out, NULL, name);
	fg_buffer_add_char(out, ']');
	out->failed |= path.failed;
	fg_buffer_free(&path);
}

static void start_line(fg_buffer *out)
{
	fg_json_put_key(out, NULL);
	fg_buffer_add_char(out, '\n');
}

static void add_findings(fg_buffer *out, const char *key, const fg_comparison *c, size_t first,
			 size_t end)
{
	start_line(out);
	fg_json_put_open(out, key, '[');
	for (const fg_finding *finding = c->findings + first; finding < c->findings + end;
	     finding++) {
		start_line(out);
		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "name", finding->name);
		fg_json_put_text(out, "status",
				 fg_str_of(fg_judgement_name(fg_finding_judgement(finding))));
		fg_json_put_text(out, "basis",
				 finding->basis == FG_SELF ? FG_STR("self") : FG_STR("total"));
		add_estimate(out, &finding->estimate);
		add_path(out, c->profile, finding->path);
		fg_json_put_estimate(out, "path_percent", fmin(finding->path_share, 1) * 100);
		fg_buffer_add_char(out, '}');
	}
	fg_buffer_add_char(out, ']');
}

static void add_side(fg_buffer *out, const fg_comparison *c, int side)
{
	const fg_measure *measure = &c->source->measures[side];
	const fg_weight total = c->source->columns[side].total;
	const char *label = c->options->labels[side];

	fg_json_put_open(out, side ? "after" : "before", '{');
	if (label)
		fg_json_put_text(out, "label", fg_str_of(label));
	else
		fg_json_put_number(out, "label", NAN);
	fg_json_put_number(out, "runs", (double)fg_measure_runs(measure));
	fg_json_put_number(out, "samples", measure->samples ? (double)measure->samples : NAN);
	fg_json_put_estimate(out, "total",
			     fg_weight_value(fg_measure_recorded_total(measure, total)));
	fg_summary_put_missing(out, measure);
	fg_buffer_add_char(out, '}');
}

static void add_budgets(fg_buffer *out, const fg_comparison *c)
{
	start_line(out);
	fg_json_put_open(out, "budgets", '[');
	for (const fg_budget *budget = c->budgets; budget < c->budgets + c->options->budgets.count;
	     budget++) {
		fg_json_put_open(out, NULL, '{');
		fg_json_put_text(out, "budget", fg_str_of(budget->text));
		fg_json_put_estimate(out, "weight", budget->weight);
		fg_json_put_estimate(out, "percent", budget->share * 100);
		fg_json_put_bool(out, "exceeded", budget->exceeded);
		fg_json_put_bool(out, "in_doubt", budget->in_doubt);
		fg_buffer_add_char(out, '}');
	}
	fg_buffer_add_char(out, ']');
}

static void add_sentences(fg_buffer *out, const char *key, const fg_strings *sentences)
{
	start_line(out);
	fg_json_put_open(out, key, '[');
	for (size_t i = 0; i < sentences->count; i++)
		fg_json_put_text(out, NULL, sentences->items[i]);
	fg_buffer_add_char(out, ']');
}

void fg_report_write_json(fg_buffer *out, const fg_comparison *c, size_t top)
{
	const fg_profile *source = c->source;
	const size_t most = top ? top : DEFAULT_CHANGES;
	size_t faster_end = c->regression_count;

	while (faster_end < c->finding_count &&
	       fg_finding_judgement(&c->findings[faster_end]) == FG_FASTER)
		faster_end++;
	fg_json_put_open(out, NULL, '{');
	fg_json_put_number(out, "version", VERSION);
	fg_json_put_text(out, "verdict", fg_str_of(fg_verdict_name(c->verdict)));
	fg_json_put_text(out, "summary", fg_buffer_str(&c->headline));
	start_line(out);
	fg_json_put_text(out, "event", fg_str_of(source->measures[1].event));
	fg_json_put_text(out, "unit", fg_str_of(c->unit.name));
	fg_json_put_bool(out, "normalized", c->options->normalize);
	fg_json_put_number(out, "alpha", c->options->alpha);
	add_side(out, c, 0);
	add_side(out, c, 1);
	fg_json_put_number(out, "runs_needed", c->runs_needed ? (double)c->runs_needed : NAN);
	start_line(out);
	fg_json_put_open(out, "program", '{');
	fg_json_put_text(out, "status", fg_str_of(fg_judgement_name(c->program_judgement)));
	add_estimate(out, &c->program);
	fg_buffer_add_char(out, '}');
	add_findings(out, "regressions", c, 0, c->regression_count);
	add_findings(out, "improvements", c, c->regression_count, faster_end);
	add_findings(out, "changes", c, 0, most < c->finding_count ? most : c->finding_count);
	add_budgets(out, c);
	add_sentences(out, "warnings", &c->warnings);
	add_sentences(out, "hints", &c->hints);
	fg_buffer_add_text(out, "}\n");
}
