/* A test case for the whole program, one for each slower function or for them all if none is, and
 * one for each budget. What could not be judged is skipped, not passed. */
#include "diff/report/reports.h"

#include <math.h>

#include "diff/analysis/phrases.h"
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

static void add_cases(suite *s, const fg_comparison *c)
{
	const bool inconclusive = c->verdict == FG_INCONCLUSIVE;

	fg_phrase_sides(&s->message, c->options);
	fg_buffer_add_text(&s->message, s->message.len > 0 ? " · " : "");
	fg_phrase_program(&s->message, c);
	add_case(s, "program", FG_STR("whole program"),
		 c->program_judgement == FG_SLOWER				    ? FAILED
		 : inconclusive || isnan(c->program.low) || c->tally.run_count == 2 ? SKIPPED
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
