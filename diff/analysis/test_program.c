#include "diff/analysis/test_program.h"

#include <math.h>
#include <stdlib.h>

#include "lib/stats/student.h"

/* The whole program's part of alpha. The functions' tests seldom use all of theirs. */
#define PROGRAM_ALPHA_SHARE 0.3
/* With rounds, its weight, its elapsed time and its memory each get this part of the tests' alpha.
 * The first two mostly rise and fall together. */
#define ROUNDS_ALPHA_SHARE 0.25
/* The standard deviation of a run's total that is assumed if a side has one run. */
#define ASSUMED_PROGRAM_SPREAD 0.15
#define ASSUMED_WAIT_SPREAD 0.6
#define ASSUMED_DF 5
/* Smaller changes are within what starting a process and counting its pages vary by. */
#define LEAST_ELAPSED_CHANGE 1e6
#define LEAST_MEMORY_CHANGE (1024.0 * 1024)

fg_quantity fg_quantity_judge(double before, const fg_ratio *ratio, const fg_criteria *criteria)
{
	fg_quantity q = {.estimate = {before, before * exp(ratio->growth), NAN, NAN}};

	if (ratio->df == 0)
		return q;

	const double margin =
		ratio->error * fg_student_quantile(criteria->interval_tail, ratio->df);

	q.estimate.low = before * expm1(ratio->growth - margin);
	q.estimate.high = before * expm1(ratio->growth + margin);
	if (fabs(ratio->growth) < log1p(criteria->least))
		return q;
	if (fg_ratio_is_clear(ratio, criteria->tail))
		q.judgement = ratio->growth > 0 ? FG_SLOWER : FG_FASTER;
	else
		q.is_suspect =
			ratio->growth > 0 && fg_ratio_is_clear(ratio, criteria->suspect_tail);
	return q;
}

static fg_criteria criteria_of(const fg_comparison *c)
{
	const double tail = c->options->alpha * PROGRAM_ALPHA_SHARE;

	return (fg_criteria){c->tally.is_paired ? c->alpha * ROUNDS_ALPHA_SHARE : tail, tail,
			     c->tally.is_paired ? c->options->alpha / 2 : tail,
			     c->options->min_program_change};
}

static double assumed_spread(const fg_comparison *c)
{
	return fmax(ASSUMED_PROGRAM_SPREAD, ASSUMED_WAIT_SPREAD * c->tally.unproven_wait_total /
						    (c->program.before + c->program.after));
}

static fg_ratio compare_groups(const fg_comparison *c)
{
	const fg_tally *tally = &c->tally;
	fg_moments sides[2] = {{0}};
	double variances[2];

	for (size_t run = 0; run < tally->run_count; run++)
		fg_moments_add(&sides[run >= tally->before_runs], log(tally->run_totals[run]));

	const bool has_single = sides[0].count < 2 || sides[1].count < 2;
	const double growth = log(c->program.after / c->program.before);

	if (tally->raw_noise.is_exact && has_single)
		return (fg_ratio){growth, 0, FG_EXACT_DF};
	for (int side = 0; side < 2; side++) {
		const double variance =
			has_single ? fmax(fg_moments_variance(sides), pow(assumed_spread(c), 2))
				   : pow(fg_moments_deviation(&sides[side]), 2);

		variances[side] = fmax(variance, pow(FG_LEAST_RUN_SPREAD, 2)) / sides[side].count;
	}
	return has_single ? (fg_ratio){growth, sqrt(variances[0] + variances[1]), ASSUMED_DF}
			  : fg_ratio_of_groups(growth, variances,
					       (double[]){sides[0].count - 1, sides[1].count - 1});
}

/* `values` are by run, and are overwritten. The estimate is unknown unless all are above 0. */
static fg_ratio compare_pairs(double *values, size_t rounds, double *mean_before)
{
	*mean_before = 0;
	for (size_t round = 0; round < rounds; round++) {
		if (!(values[round] > 0 && values[rounds + round] > 0)) {
			*mean_before = NAN;
			return (fg_ratio){0};
		}
		*mean_before += values[round] / (double)rounds;
		values[round] = log(values[rounds + round] / values[round]);
	}
	fg_ratio ratio = fg_ratio_of_pairs(values, rounds);

	ratio.error = fmax(ratio.error, FG_LEAST_RUN_SPREAD / sqrt((double)rounds));
	return ratio;
}

static void test_weight(fg_comparison *c, double *scratch)
{
	const fg_tally *tally = &c->tally;
	const double *periods = tally->raw_noise.periods;
	const double runs[2] = {(double)tally->before_runs,
				(double)(tally->run_count - tally->before_runs)};
	const fg_criteria criteria = criteria_of(c);
	const bool by_pairs = tally->is_paired && tally->before_runs > 1;
	double mean;

	for (size_t run = 0; run < tally->run_count; run++)
		if (!((scratch[run] = tally->run_totals[run]) > 0))
			return;

	fg_ratio ratio =
		by_pairs ? compare_pairs(scratch, tally->before_runs, &mean) : compare_groups(c);

	/* A clock samples a whole run evenly, so counting noise only guards against short ones. */
	const double counting =
		periods[0] / c->program.before / runs[0] + periods[1] / c->program.after / runs[1];
	const bool is_even = by_pairs && c->unit.dimension == FG_DIMENSION_TIME;

	ratio.error =
		fmax(ratio.error, sqrt(is_even ? counting / FG_EVEN_SAMPLING_GAIN : counting));

	const fg_quantity judged = fg_quantity_judge(c->program.before, &ratio, &criteria);

	/* The means are reported, and the rounds that were trimmed can pull them outside. */
	c->program.low = fmin(judged.estimate.low, c->program.after - c->program.before);
	c->program.high = fmax(judged.estimate.high, c->program.after - c->program.before);
	c->program_judgement = judged.judgement;
	c->program_is_suspect = judged.is_suspect;
}

typedef double fact_reader(const fg_run *run);

static double elapsed_of(const fg_run *run)
{
	return run->facts.elapsed / (run->facts.work > 0 ? run->facts.work : 1);
}

static double memory_of(const fg_run *run)
{
	return run->facts.peak_memory;
}

static double stretch_of(const fg_run *run)
{
	return run->facts.cpu > 0 ? run->facts.elapsed / run->facts.cpu : 0;
}

static fg_quantity test_fact(const fg_comparison *c, fact_reader *read, double least_change,
			     double *scratch)
{
	const size_t rounds = c->tally.before_runs;
	fg_criteria criteria = criteria_of(c);
	double before;

	for (const fg_run *run = c->runs->table; run < c->runs->table + 2 * rounds; run++)
		scratch[(size_t)run->side * rounds + run->round] = read(run);

	const fg_ratio ratio = compare_pairs(scratch, rounds, &before);

	criteria.least = fmax(criteria.least, least_change / before);
	return fg_quantity_judge(before, &ratio, &criteria);
}

static void test_facts(fg_comparison *c, double *scratch)
{
	const fg_facts *first = &c->runs->table[0].facts;

	c->memory = test_fact(c, memory_of, LEAST_MEMORY_CHANGE, scratch);
	if (c->runs->is_filtered || c->options->normalize)
		return;
	if (first->together) {
		const fg_quantity stretch = test_fact(c, stretch_of, 0, scratch);

		c->waits_more = stretch.judgement == FG_SLOWER || stretch.is_suspect;
	} else {
		c->elapsed = test_fact(c, elapsed_of,
				       LEAST_ELAPSED_CHANGE / (first->work > 0 ? first->work : 1),
				       scratch);
	}
}

fg_status fg_test_program(fg_comparison *c, fg_error *error)
{
	const fg_column *columns = c->profile->columns;
	double *scratch = calloc(c->tally.run_count, sizeof *scratch);

	c->program = (fg_estimate){fg_weight_value(columns[0].total),
				   fg_weight_value(columns[1].total), NAN, NAN};
	c->elapsed = c->memory = FG_UNKNOWN_QUANTITY;
	if (!scratch)
		return fg_fail_memory(error);
	if (!c->options->normalize)
		test_weight(c, scratch);
	if (c->tally.is_paired)
		test_facts(c, scratch);
	free(scratch);
	return FG_OK;
}
