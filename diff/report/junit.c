/* A test case for the whole program and one for each slower function, or for them all if none is.
 * A suite has one for each benchmark instead. Elapsed time, peak memory and each budget have
 * theirs. What could not be judged is skipped, not passed. */
#include "diff/report/reports.h"

#include <math.h>

#include "diff/analysis/phrases.h"
#include "diff/analysis/verdict.h"
#include "diff/benchmarks/suite.h"
#include "lib/io/escape.h"

typedef enum outcome {
	PASSED,
	FAILED,
	SKIPPED
} outcome;

typedef struct suite {
	fg_buffer cases, message, detail;
	size_t counts[3]; /* By outcome. */
} suite;

/* Takes the message and the detail, and empties them. */
static void add_case(suite *s, const char *group, fg_str name, outcome result)
{
	fg_buffer *out = &s->cases;

	s->counts[result]++;
	fg_buffer_printf(out, "<testcase classname=\"fg-diff.%s\" name=\"", group);
	fg_escape_xml(out, name);
	fg_buffer_add_text(out, "\" time=\"0\">");
	fg_buffer_add_text(out, result == PASSED   ? "<system-out>"
				: result == FAILED ? "<failure message=\""
						   : "<skipped message=\"");
	fg_escape_xml(out, fg_buffer_str(&s->message));
	if (result == FAILED) {
		/* GitLab shows only the element's text. */
		fg_buffer_add_text(out, "\" type=\"regression\">");
		fg_escape_xml(out, fg_buffer_str(&s->message));
		fg_buffer_add_char(out, '\n');
		fg_escape_xml(out, fg_buffer_str(&s->detail));
	}
	fg_buffer_add_text(out, result == PASSED   ? "</system-out>"
				: result == FAILED ? "</failure>"
						   : "\"/>");
	fg_buffer_add_text(out, "</testcase>\n");
	s->message.len = s->detail.len = 0;
}

static outcome outcome_of(const fg_quantity *quantity, const fg_comparison *c)
{
	const fg_estimate *e = &quantity->estimate;

	if (quantity->judgement == FG_SLOWER)
		return FAILED;
	return c->has_gap || fg_verdict_hides_too_much(c->options, c->hidden_waiting) ||
			       isnan(e->low) || quantity->is_suspect ||
			       fg_verdict_hides_too_much(c->options, e->high / e->before)
		       ? SKIPPED
		       : PASSED;
}

static void add_quantity(suite *s, const fg_comparison *c, const char *name,
			 const fg_quantity *quantity, fg_unit unit)
{
	if (isnan(quantity->estimate.before))
		return;
	fg_phrase_quantity(&s->message, name, quantity, &unit);
	add_case(s, "program", fg_str_of(name), outcome_of(quantity, c));
}

static void add_benchmark(suite *s, const fg_comparison *c, const fg_benchmark *benchmark)
{
	const fg_comparison *own = &benchmark->comparison;

	if (benchmark->cost.judgement == FG_NEW || benchmark->cost.judgement == FG_REMOVED)
		fg_buffer_printf(&s->message, "The benchmark is %s.",
				 fg_judgement_name(benchmark->cost.judgement));
	else
		fg_phrase_quantity(&s->message, "Cost", &benchmark->cost, &c->suite->unit);
	for (size_t i = 0; i < own->regression_count; i++) {
		fg_phrase_name(&s->detail, own->findings[i].name);
		fg_buffer_add_text(&s->detail, ": ");
		fg_phrase_finding(&s->detail, own, &own->findings[i]);
		fg_buffer_add_char(&s->detail, '\n');
	}
	add_case(s, "benchmarks", benchmark->name, outcome_of(&benchmark->cost, c));
}

static void add_program(suite *s, const fg_comparison *c)
{
	const bool inconclusive = c->verdict == FG_INCONCLUSIVE;

	fg_phrase_sides(&s->message, c->options);
	fg_buffer_add_text(&s->message, s->message.len > 0 ? " · " : "");
	fg_phrase_program(&s->message, c);
	add_case(s, "program", FG_STR("whole program"),
		 c->weight.judgement == FG_SLOWER ? FAILED
		 : inconclusive || isnan(c->weight.estimate.low) ||
				 (c->tally.run_count == 2 && !c->tally.raw_noise.is_exact)
			 ? SKIPPED
			 : PASSED);
	for (const fg_finding *finding = c->findings; finding < c->findings + c->regression_count;
	     finding++) {
		fg_phrase_finding(&s->message, c, finding);
		fg_phrase_path(&s->detail, c, finding->path);
		add_case(s, "functions", finding->name, FAILED);
	}
	if (c->regression_count == 0) {
		fg_buffer_add(&s->message, fg_buffer_str(&c->headline));
		add_case(s, "functions", FG_STR("every function"), inconclusive ? SKIPPED : PASSED);
	}
	add_quantity(s, c, "elapsed time", &c->elapsed, FG_UNIT_NANOSECONDS);
}

static void add_cases(suite *s, const fg_comparison *c)
{
	for (size_t i = 0; c->suite && i < c->suite->names.count; i++)
		add_benchmark(s, c, c->suite->ranking[i]);
	if (!c->suite)
		add_program(s, c);
	if (c->options->fail_on_memory)
		add_quantity(s, c, "peak memory", &c->memory, FG_UNIT_BYTES);
	for (const fg_budget *budget = c->budgets; budget < c->budgets + c->options->budgets.count;
	     budget++) {
		fg_phrase_budget(&s->message, budget, &c->unit);
		add_case(s, "budgets", fg_str_of(budget->text),
			 budget->exceeded			? FAILED
			 : budget->matched && !budget->in_doubt ? PASSED
								: SKIPPED);
	}
}

void fg_report_write_junit(fg_buffer *out, const fg_comparison *c)
{
	suite s = {0};

	add_cases(&s, c);
	fg_buffer_printf(out,
			 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
			 "<testsuite name=\"fg-diff\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
			 "skipped=\"%zu\" time=\"0\">\n",
			 s.counts[PASSED] + s.counts[FAILED] + s.counts[SKIPPED], s.counts[FAILED],
			 s.counts[SKIPPED]);
	fg_buffer_add(out, fg_buffer_str(&s.cases));
	fg_buffer_add_text(out, "<system-err>");
	for (size_t i = 0; i < c->warnings.count; i++) {
		fg_escape_xml(out, c->warnings.items[i]);
		fg_buffer_add_char(out, '\n');
	}
	fg_buffer_add_text(out, "</system-err>\n</testsuite>\n</testsuites>\n");
	out->failed |= s.cases.failed || s.message.failed || s.detail.failed;
	fg_buffer_free(&s.cases);
	fg_buffer_free(&s.message);
	fg_buffer_free(&s.detail);
}
