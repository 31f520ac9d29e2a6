#include "diff/analysis/verdict.h"

#include <math.h>

#include "diff/analysis/phrases.h"
#include "diff/analysis/test_functions.h"
#include "lib/profile/quality.h"

/* To say "no regression" takes this much evidence. */
#define FEWEST_RUNS 3
#define FEWEST_SAMPLES_A_SIDE 200
#define MOST_HIDDEN_GROWTH 1.0

const char *fg_verdict_name(fg_verdict verdict)
{
	static const char *const names[] = {"no-regression", "regression", "inconclusive"};

	return names[verdict];
}

int fg_verdict_exit_code(const fg_comparison *c)
{
	if (c->exceeded_count > 0 ||
	    (c->options->fail_on_regression && c->verdict == FG_REGRESSION))
		return 1;
	for (size_t i = 0; i < c->options->budgets.count; i++)
		if (c->budgets[i].in_doubt)
			return 3;
	return c->options->require_verdict && c->verdict == FG_INCONCLUSIVE ? 3 : 0;
}

static void discount_cuts(const fg_measure *sides, fg_judgement *judgement)
{
	if ((sides[0].cut && *judgement == FG_SLOWER) || (sides[1].cut && *judgement == FG_FASTER))
		*judgement = FG_UNCLEAR;
}

void fg_verdict_discount_cuts(fg_comparison *c)
{
	discount_cuts(c->source->measures, &c->program_judgement);
	for (fg_finding *finding = c->findings; finding < c->findings + c->finding_count; finding++)
		discount_cuts(c->source->measures, &finding->judgements[finding->basis]);
}

static size_t fewest_runs(const fg_comparison *c)
{
	const size_t after_runs = c->tally.run_count - c->tally.before_runs;

	return after_runs < c->tally.before_runs ? after_runs : c->tally.before_runs;
}

/* As when the new program spends its extra time in the kernel, and the user may not sample that. */
static bool unsampled_time_grew(const fg_comparison *c)
{
	const fg_measure *sides = c->source->measures;
	const double before = (double)sides[0].unsampled / (double)fg_measure_runs(&sides[0]);
	const double growth =
		(double)sides[1].unsampled / (double)fg_measure_runs(&sides[1]) - before;

	return !c->options->normalize && c->unit.dimension == FG_DIMENSION_TIME &&
	       growth >= FG_WARN_UNSAMPLED_NANOSECONDS &&
	       growth >= FG_WARN_UNSAMPLED * (before + c->program.before);
}

/* Both give a reason why finding nothing proves nothing, or NULL. More runs cannot mend a gap. */
static const char *find_gap(const fg_comparison *c)
{
	if (c->source->repeats.has_gap[0] || c->source->repeats.has_gap[1])
		return "part of a recording is missing, which could hide a slowdown";
	if (unsampled_time_grew(c))
		return "CPU time that could not be sampled grew, usually in the kernel; record "
		       "with the right to sample it";
	for (size_t run = 0; run < c->tally.run_count; run++)
		if (c->tally.run_totals[run] == 0)
			return "one of the runs weighs nothing";
	return NULL;
}

/* A timed wait tells as much as the samples that would have fallen in it. */
static bool has_few_samples(const fg_comparison *c, int side)
{
	const fg_measure *measure = &c->source->measures[side];
	const fg_noise *noise = &c->tally.raw_noise;

	if (measure->samples >= FEWEST_SAMPLES_A_SIDE)
		return false;
	return (measure->samples > 0 && !noise->has_waits) ||
	       fg_weight_value(c->source->columns[side].total) * (double)measure->runs <
		       FEWEST_SAMPLES_A_SIDE * noise->periods[side];
}

static const char *find_doubt(const fg_comparison *c)
{
	if (fewest_runs(c) == 1)
		return "a single run cannot tell most changes from noise";
	if (fewest_runs(c) < FEWEST_RUNS)
		return "two runs are too few to tell most changes from noise";
	for (int side = 0; side < 2; side++)
		if (has_few_samples(c, side))
			return "the runs hold too few samples; make them longer, or sample faster";
	if (c->program.high >
	    fmax(MOST_HIDDEN_GROWTH, c->options->min_program_change) * c->program.before)
		return "the runs vary so much that the whole program could be twice as slow";
	return NULL;
}

static void name_subject(fg_comparison *c, const fg_finding *finding)
{
	c->subject = finding->name;
	fg_phrase_name(&c->headline, finding->name);
}

static void advise_runs(fg_comparison *c)
{
	const fg_finding *largest = c->findings;

	if (fewest_runs(c) >= FG_ADVISED_RUNS)
		return;
	while (largest < c->findings + c->finding_count &&
	       (largest->estimate.after < largest->estimate.before * (1 + c->options->min_change) ||
		fg_finding_judgement(largest) != FG_UNCLEAR))
		largest++;
	c->runs_needed =
		largest < c->findings + c->finding_count ? fg_finding_runs_needed(c, largest) : 0;
	if (c->runs_needed > 0) {
		fg_buffer_printf(&c->headline, " About %zu runs a side would settle the growth of ",
				 c->runs_needed);
		name_subject(c, largest);
		fg_buffer_add_char(&c->headline, '.');
	} else {
		c->runs_needed = FG_ADVISED_RUNS;
		fg_buffer_printf(&c->headline, " %d runs a side would tell.", FG_ADVISED_RUNS);
	}
}

static void announce_regression(fg_comparison *c)
{
	fg_buffer *out = &c->headline;

	fg_buffer_add_text(out, "Regression: ");
	if (c->regression_count == 0) {
		fg_buffer_add_text(out, "the whole program is slower (");
		fg_phrase_growth(out, &c->program, &c->unit);
		fg_buffer_add_text(out, "), and no one function stands out.");
		return;
	}
	name_subject(c, c->findings);
	fg_buffer_add_text(out, c->options->normalize ? " takes a larger share (" : " is slower (");
	fg_phrase_growth(out, &c->findings[0].estimate, &c->unit);
	fg_buffer_add_char(out, ')');
	if (c->regression_count > 1)
		fg_buffer_printf(out, ", the first of %zu functions", c->regression_count);
	fg_buffer_add_char(out, '.');
}

static void announce_no_regression(fg_comparison *c)
{
	fg_buffer *out = &c->headline;

	fg_buffer_add_text(out, "No regression: ");
	if (c->finding_count > 0 && fg_finding_judgement(&c->findings[0]) == FG_FASTER) {
		name_subject(c, c->findings);
		fg_buffer_add_text(out, " is faster (");
		fg_phrase_growth(out, &c->findings[0].estimate, &c->unit);
		fg_buffer_add_text(out, ").");
	} else if (c->program_judgement == FG_FASTER) {
		fg_buffer_add_text(out, "the whole program is faster.");
	} else {
		fg_buffer_printf(out, "no function clearly grew by %g%% or more.",
				 c->options->min_change * 100);
	}
}

static void warn_of_limits(fg_comparison *c)
{
	const fg_notes warnings = {fg_comparison_add_warning, c};
	const double *periods = c->tally.raw_noise.periods;

	if (periods[0] == 0 || periods[1] == 0)
		fg_note(&warnings,
			"The number of samples behind the weights is unknown, so %s. --period "
			"gives it.",
			c->test_count > 0 ? "only the spread between runs is used"
					  : "noise cannot be judged");
	if (c->verdict == FG_REGRESSION && fewest_runs(c) == 1)
		fg_note(&warnings,
			"A single run cannot show how much runs vary. %d runs a side would confirm "
			"this, and find smaller changes.",
			FG_ADVISED_RUNS);
}

void fg_verdict_reach(fg_comparison *c)
{
	const char *gap = find_gap(c), *doubt = gap ? gap : find_doubt(c);

	if (c->regression_count > 0 || c->program_judgement == FG_SLOWER) {
		c->verdict = FG_REGRESSION;
		announce_regression(c);
	} else if (doubt) {
		c->verdict = FG_INCONCLUSIVE;
		fg_buffer_printf(&c->headline, "Inconclusive: %s.", doubt);
		if (!gap)
			advise_runs(c);
	} else {
		announce_no_regression(c);
	}
	warn_of_limits(c);
}
