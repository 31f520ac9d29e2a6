#include "diff/analysis/test_functions.h"

#include <math.h>

#include "lib/stats/student.h"

/* The whole program's part of alpha. The functions' tests seldom use all of theirs. */
#define PROGRAM_ALPHA_SHARE 0.3
/* The standard deviation of a run's total: assumed if a side has one run, and the least believed.
 */
#define ASSUMED_PROGRAM_SPREAD 0.15
#define ASSUMED_WAIT_SPREAD 0.6
#define ASSUMED_DF 5
#define LEAST_PROGRAM_SPREAD 0.005

static double welch_df(const fg_moments sides[2], const double parts[2])
{
	return pow(parts[0] + parts[1], 2) / (parts[0] * parts[0] / (sides[0].count - 1) +
					      parts[1] * parts[1] / (sides[1].count - 1));
}

static double assumed_spread(const fg_comparison *c)
{
	return fmax(ASSUMED_PROGRAM_SPREAD, ASSUMED_WAIT_SPREAD * c->tally.unproven_wait_total /
						    (c->program.before + c->program.after));
}

/* Run times vary by factors, so they are compared as logarithms. */
void fg_test_program(fg_comparison *c)
{
	const fg_tally *tally = &c->tally;
	const double *periods = tally->raw_noise.periods;
	fg_estimate *estimate = &c->program;
	fg_moments sides[2] = {{0}};
	double parts[2];

	*estimate = (fg_estimate){fg_weight_value(tally->profile->columns[0].total),
				  fg_weight_value(tally->profile->columns[1].total), NAN, NAN};
	for (size_t run = 0; run < tally->run_count; run++)
		fg_moments_add(&sides[run >= tally->before_runs], log(tally->run_totals[run]));
	if (c->options->normalize || !isfinite(sides[0].mean + sides[1].mean))
		return;
	const bool has_single = sides[0].count < 2 || sides[1].count < 2;

	for (int side = 0; side < 2; side++) {
		const double variance =
			has_single ? fmax(fg_moments_variance(sides), pow(assumed_spread(c), 2))
				   : sides[side].squares / (sides[side].count - 1);

		parts[side] = fmax(variance, pow(LEAST_PROGRAM_SPREAD, 2)) / sides[side].count;
	}
	const double df = has_single ? ASSUMED_DF : welch_df(sides, parts);
	const double counting = periods[0] / estimate->before / sides[0].count +
				periods[1] / estimate->after / sides[1].count;
	const double error = sqrt(fmax(parts[0] + parts[1], counting));
	const double margin =
		error * fg_student_quantile(c->options->alpha * PROGRAM_ALPHA_SHARE, df);
	const double growth = log(estimate->after / estimate->before),
		     least = log1p(c->options->min_program_change);

	estimate->low = estimate->before * expm1(growth - margin);
	estimate->high = estimate->before * expm1(growth + margin);
	if (fabs(growth) > margin && fabs(growth) >= least)
		c->program_judgement = growth > 0 ? FG_SLOWER : FG_FASTER;
}
