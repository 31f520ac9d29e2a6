#include "diff/judge.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/student.h"

/* The whole program's part of alpha. The functions' tests seldom use all of theirs. */
#define PROGRAM_ALPHA_SHARE 0.3
#define LEAST_TESTED_SAMPLES 5
/* A function must change by this share of the run, at the default --min-change or above. */
#define LEAST_RUN_SHARE 0.005
/* A function that holds nearly everything is the whole program under another name. */
#define MOST_TESTED_SHARE 0.9
#define MOST_RUNS 100

typedef struct test {
	fg_finding *finding;
	fg_basis basis;
	double stake;  /* Its part of alpha, relative to the others. */
	double chance; /* Of so large a change in this direction, if there were none. */
} test;

static double mean_run_total(const fg_tally *tally, int side)
{
	return fg_weight_value(tally->profile->columns[side].total);
}

/* Run times vary by factors, so they are compared as logarithms. */
static void judge_program(fg_comparison *c)
{
	const fg_tally *tally = &c->tally;
	const double *periods = tally->raw_noise.periods;
	fg_estimate *estimate = &c->program;
	fg_moments sides[2] = {{0}};
	double parts[2];

	*estimate = (fg_estimate){mean_run_total(tally, 0), mean_run_total(tally, 1), NAN, NAN};
	for (size_t run = 0; run < tally->run_count; run++)
		fg_moments_add(&sides[run >= tally->before_runs], log(tally->run_totals[run]));
	if (c->options->normalize || sides[0].count < 2 || sides[1].count < 2 ||
	    !isfinite(sides[0].mean + sides[1].mean))
		return;
	for (int side = 0; side < 2; side++)
		parts[side] = fmax(sides[side].squares / (sides[side].count - 1), 1e-18) /
			      sides[side].count;

	/* Welch's degrees of freedom. */
	const double freedom =
		pow(parts[0] + parts[1], 2) / (parts[0] * parts[0] / (sides[0].count - 1) +
					       parts[1] * parts[1] / (sides[1].count - 1));
	const double counting = periods[0] / estimate->before / sides[0].count +
				periods[1] / estimate->after / sides[1].count;
	const double error = sqrt(fmax(parts[0] + parts[1], counting));
	const double margin =
		error * fg_student_quantile(c->options->alpha * PROGRAM_ALPHA_SHARE, freedom);
	const double growth = log(estimate->after / estimate->before),
		     least = log1p(c->options->min_program_change);

	estimate->low = estimate->before * expm1(growth - margin);
	estimate->high = estimate->before * expm1(growth + margin);
	if (fabs(growth) > margin && fabs(growth) >= least)
		c->program_judgement = growth > 0 ? FG_SLOWER : FG_FASTER;
}

static bool is_worth_testing(const fg_comparison *c, const fg_finding *finding, fg_basis basis)
{
	const fg_tally *tally = &c->tally;
	const fg_change raw = fg_tally_change(tally, finding->function, basis, false);
	const double period = fmax(tally->raw_noise.periods[0], tally->raw_noise.periods[1]);
	const double least = period > 0 ? LEAST_TESTED_SAMPLES * period
					: LEAST_RUN_SHARE / 2 * mean_run_total(tally, 0);

	if (raw.freedom == 0 || raw.before + raw.after == 0 || (raw.before + raw.after) / 2 < least)
		return false;
	if (basis == FG_SELF)
		return true;
	return !fg_str_equal(finding->name, FG_STR(FG_TRUNCATED)) &&
	       fmin(raw.before / mean_run_total(tally, 0), raw.after / mean_run_total(tally, 1)) <
		       MOST_TESTED_SHARE &&
	       memcmp(fg_tally_row(tally, finding->function, FG_SELF),
		      fg_tally_row(tally, finding->function, FG_TOTAL),
		      tally->run_count * sizeof(double)) != 0;
}

/* A heavy function matters more, so it gets more of the allowance for false alarms. Both sides
 * count alike, so that the stake says nothing about the change. */
static double stake_of(const fg_comparison *c, const fg_finding *finding, fg_basis basis)
{
	const fg_change raw = fg_tally_change(&c->tally, finding->function, basis, false);

	return sqrt(raw.before + raw.after);
}

static bool is_large_enough(const fg_comparison *c, const fg_change *change, int direction)
{
	const double size = direction * (change->after - change->before),
		     least = c->options->min_change;

	return size > 0 && size >= least * fmin(change->before, change->after) * (1 - 1e-9) &&
	       size >= fmin(LEAST_RUN_SHARE, least / 20) * mean_run_total(&c->tally, 0);
}

/* Dividing out the drift assumes that most functions did not change. If most got faster, the rest
 * would look slower, so the weights as recorded must show the change too. */
static bool shows_as_recorded(const fg_comparison *c, const test *t, int direction)
{
	const fg_change raw = fg_tally_change(&c->tally, t->finding->function, t->basis, false);

	return is_large_enough(c, &raw, direction) &&
	       fg_student_tail(direction * fg_change_score(&raw), raw.freedom) <=
		       c->options->alpha / 2;
}

static int compare_tests(const void *left, const void *right)
{
	const test *a = left, *b = right;

	const double first = a->chance / a->stake, second = b->chance / b->stake;

	return (first > second) - (first < second);
}

/* Holm's method, with weights: the chance of any false alarm among all the tests stays under alpha.
 */
static void judge_in_direction(const fg_comparison *c, test *tests, double freedom, int direction)
{
	const size_t count = c->test_count;
	double stakes = 0;

	for (test *t = tests; t < tests + count; t++) {
		t->chance = fg_student_tail(direction * t->finding->scores[t->basis], freedom);
		stakes += t->stake;
	}
	qsort(tests, count, sizeof *tests, compare_tests);
	for (size_t i = 0;
	     i < count && tests[i].chance * stakes <= c->options->alpha * tests[i].stake;
	     stakes -= tests[i++].stake) {
		const test *t = &tests[i];
		const fg_change steady =
			fg_tally_change(&c->tally, t->finding->function, t->basis, true);

		if (is_large_enough(c, &steady, direction) && shows_as_recorded(c, t, direction))
			t->finding->judgements[t->basis] = direction > 0 ? FG_SLOWER : FG_FASTER;
	}
}

fg_status fg_judge(fg_comparison *c, fg_error *error)
{
	test *tests = calloc(c->finding_count + 1, 2 * sizeof *tests);
	const double freedom = fg_tally_change(&c->tally, 0, FG_SELF, true).freedom;

	if (!tests)
		return fg_fail_memory(error);
	judge_program(c);
	for (uint32_t function = 0; function < c->finding_count; function++) {
		fg_finding *finding = &c->findings[function];

		finding->function = function;
		finding->name = fg_profile_frame_text(c->profile, function).name;
		for (fg_basis basis = FG_SELF; basis <= FG_TOTAL; basis++) {
			finding->scores[basis] = fg_tally_score(&c->tally, function, basis);
			if (is_worth_testing(c, finding, basis))
				tests[c->test_count++] =
					(test){finding, basis, stake_of(c, finding, basis), 1};
		}
	}
	judge_in_direction(c, tests, freedom, 1);
	judge_in_direction(c, tests, freedom, -1);
	free(tests);
	return FG_OK;
}

static bool moves_with_program(const fg_comparison *c, const fg_estimate *estimate)
{
	return (c->program_judgement == FG_SLOWER && estimate->low > 0) ||
	       (c->program_judgement == FG_FASTER && estimate->high < 0);
}

void fg_judge_describe(fg_comparison *c)
{
	const double freedom = fg_tally_change(&c->tally, 0, FG_SELF, false).freedom;
	const double reach =
		freedom > 0 ? fg_student_quantile(c->options->alpha / 2, freedom) : NAN;

	for (fg_finding *f = c->findings; f < c->findings + c->finding_count; f++) {
		f->basis = f->judgements[FG_SELF] != FG_SLOWER &&
					   (f->judgements[FG_TOTAL] == FG_SLOWER ||
					    (f->judgements[FG_TOTAL] == FG_FASTER &&
					     f->judgements[FG_SELF] == FG_UNCLEAR))
				   ? FG_TOTAL
				   : FG_SELF;

		const fg_change raw = fg_tally_change(&c->tally, f->function, f->basis, false);
		const double change = raw.after - raw.before;

		f->estimate = (fg_estimate){raw.before, raw.after, change - reach * raw.error,
					    change + reach * raw.error};
		if (f->estimate.low < -raw.before)
			f->estimate.low = -raw.before;
		if (fg_finding_judgement(f) == FG_UNCLEAR && moves_with_program(c, &f->estimate))
			f->judgements[f->basis] = FG_WITH_PROGRAM;
		/* Of the changes that are certain, the largest matters most. Of the rest, the one
		 * that is least like noise is most likely to be real. The tiny ones come last. */
		if (fg_finding_judgement(f) != FG_UNCLEAR || freedom == 0)
			f->rank = fabs(change);
		else if (fabs(change) >= LEAST_RUN_SHARE * c->program.before)
			f->rank = -1 / (1 + fmin(fabs(f->scores[f->basis]),
						 2 * fabs(fg_change_score(&raw))));
		else
			f->rank =
				-1 - c->program.before / (fabs(change) + 1e-9 * c->program.before);
	}
}

size_t fg_judge_runs_needed(const fg_comparison *c, const fg_finding *finding)
{
	/* With this much to spare, four comparisons in five pass. */
	const double spare = 0.84;
	const double have = (double)c->tally.before_runs *
			    (double)(c->tally.run_count - c->tally.before_runs) /
			    (double)c->tally.run_count;
	const fg_change raw = fg_tally_change(&c->tally, finding->function, finding->basis, false);

	for (size_t runs = FG_ADVISED_RUNS; runs <= MOST_RUNS; runs++) {
		const double gain = sqrt((double)runs / 2 / have), freedom = 2 * (double)runs + 3;

		if (finding->scores[finding->basis] * gain >=
			    spare + fg_student_quantile(c->options->alpha /
								fmax((double)c->test_count, 1),
							freedom) &&
		    fg_change_score(&raw) * gain >=
			    spare + fg_student_quantile(c->options->alpha / 2, freedom))
			return runs;
	}
	return 0;
}
