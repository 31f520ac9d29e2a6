#include "diff/analysis/tally.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/outline.h"
#include "lib/stats/period.h"

static fg_status mark_outermost(fg_tally *tally, fg_error *error)
{
	const fg_profile *profile = tally->profile;
	uint32_t *open_uses = calloc(profile->frame_count + 1, sizeof *open_uses);
	fg_outline outline;
	fg_status status = fg_outline_make(&outline, profile, NULL, error);
	uint32_t open = FG_ROOT;

	if (status == FG_OK && !open_uses)
		status = fg_fail_memory(error);
	for (size_t row = 1; status == FG_OK && row < outline.count; row++) {
		const uint32_t node = outline.rows[row].node;

		for (; open != profile->nodes[node].parent; open = profile->nodes[open].parent)
			open_uses[profile->nodes[open].frame]--;
		tally->is_outermost[node] = open_uses[profile->nodes[node].frame]++ == 0;
		open = node;
	}
	fg_outline_free(&outline);
	free(open_uses);
	return status;
}

static fg_status add_up(fg_tally *tally, fg_error *error)
{
	const fg_profile *profile = tally->profile;
	double *self = calloc(profile->node_count, sizeof *self);
	double *total = calloc(profile->node_count, sizeof *total);
	const fg_status status = self && total ? FG_OK : fg_fail_memory(error);

	for (uint32_t run = 0; status == FG_OK && run < tally->run_count; run++) {
		fg_noise_load_run(profile, run, self, total);
		tally->run_totals[run] = total[FG_ROOT];
		for (size_t node = 1; node < profile->node_count; node++) {
			const size_t at =
				(size_t)profile->nodes[node].frame * tally->run_count + run;

			tally->weights[FG_SELF][at] += self[node];
			tally->weights[FG_TOTAL][at] += tally->is_outermost[node] ? total[node] : 0;
		}
	}
	free(self);
	free(total);
	return status;
}

static fg_status add_up_unproven_waits(fg_tally *tally, fg_error *error)
{
	const fg_profile *pair = tally->profile;
	double *waits = calloc(pair->node_count, sizeof *waits);

	if (!waits)
		return fg_fail_memory(error);
	for (size_t node = pair->node_count - 1; node > FG_ROOT; node--) {
		const uint32_t function = pair->nodes[node].frame;

		if (fg_period_is_wait(pair, function))
			waits[node] += fg_weight_value(pair->columns[0].self[node]) +
				       fg_weight_value(pair->columns[1].self[node]);
		tally->unproven_waits[function] += tally->is_outermost[node] ? waits[node] : 0;
		waits[pair->nodes[node].parent] += waits[node];
	}
	tally->unproven_wait_total = waits[FG_ROOT];
	free(waits);
	return FG_OK;
}

static fg_noise expect_noise(const fg_profile *pair, double stated_period)
{
	fg_noise noise = {.has_waits = fg_period_has_timed_waits(pair),
			  .is_exact = fg_measure_is_exact(&pair->measures[0]) &&
				      fg_measure_is_exact(&pair->measures[1]),
			  .is_paired = pair->repeats.is_paired && pair->measures[0].runs > 1};

	if (noise.is_exact)
		return noise;
	fg_period_of_sides(pair, noise.periods);
	/* Otherwise the sample counts have already been set from it. */
	if (noise.has_waits && stated_period > 0)
		noise.periods[0] = noise.periods[1] = stated_period;
	return noise;
}

fg_status fg_tally_make(fg_tally *tally, const fg_profile *pair, double stated_period,
			fg_error *error)
{
	const size_t before_runs = fg_measure_runs(&pair->measures[0]);
	const size_t runs = before_runs + fg_measure_runs(&pair->measures[1]);

	*tally = (fg_tally){
		.profile = pair,
		.run_count = runs,
		.before_runs = before_runs,
		.is_paired = pair->repeats.is_paired,
		.weights = {calloc(pair->frame_count + 1, runs * sizeof(double)),
			    calloc(pair->frame_count + 1, runs * sizeof(double))},
		.run_totals = calloc(runs, sizeof(double)),
		.is_outermost = calloc(pair->node_count, sizeof(bool)),
		.unproven_waits = calloc(pair->frame_count + 1, sizeof(double)),
		.drifts = calloc(runs, sizeof(double)),
		.raw_noise = expect_noise(pair, stated_period),
	};
	if (!tally->weights[FG_SELF] || !tally->weights[FG_TOTAL] || !tally->run_totals ||
	    !tally->is_outermost || !tally->unproven_waits || !tally->drifts)
		return fg_fail_memory(error);

	fg_status status = mark_outermost(tally, error);

	if (status == FG_OK)
		status = add_up(tally, error);
	if (status == FG_OK && fg_period_is_wall_clock(pair) && !tally->raw_noise.has_waits)
		status = add_up_unproven_waits(tally, error);
	return status;
}

void fg_tally_free(fg_tally *tally)
{
	free(tally->weights[FG_SELF]);
	free(tally->weights[FG_TOTAL]);
	free(tally->run_totals);
	free(tally->is_outermost);
	free(tally->unproven_waits);
	free(tally->drifts);
}

double fg_tally_period(const fg_tally *tally)
{
	return fmax(tally->raw_noise.periods[0], tally->raw_noise.periods[1]);
}

/* With a `root_offset` of 0 or more, the moments are of the square roots, after adding it. */
static void add_moments(const fg_tally *tally, const double *row, bool steady, double root_offset,
			fg_moments sides[2])
{
	const size_t runs[2] = {tally->before_runs, tally->run_count - tally->before_runs};
	fg_moments differences = {0};

	sides[0] = sides[1] = (fg_moments){0};
	for (size_t round = 0; round < runs[0] || round < runs[1]; round++) {
		double values[2] = {0};

		for (size_t side = 0; side < 2; side++) {
			const size_t run = side * runs[0] + round;

			if (round >= runs[side])
				continue;
			values[side] = steady ? row[run] / tally->drifts[run] : row[run];
			if (root_offset >= 0)
				values[side] = sqrt(values[side] + root_offset);
			fg_moments_add(&sides[side], values[side]);
		}
		if (tally->raw_noise.is_paired)
			fg_moments_add(&differences, values[1] - values[0]);
	}
	if (tally->raw_noise.is_paired)
		fg_moments_pair(sides, &differences);
}

void fg_tally_moments(const fg_tally *tally, const double *row, bool steady, fg_moments sides[2])
{
	add_moments(tally, row, steady, -1, sides);
}

fg_change fg_tally_change(const fg_tally *tally, uint32_t function, fg_basis basis, bool steady)
{
	fg_moments sides[2];

	fg_tally_moments(tally, fg_tally_row(tally, function, basis), steady, sides);
	return fg_change_measure(sides, steady ? &tally->steady_noise : &tally->raw_noise);
}

/* Noise grows with the weight, so the slower side's runs would inflate the variance and hide the
 * very change that caused it. Square roots of counts are equally noisy at any size. */
double fg_tally_t_statistic(const fg_tally *tally, uint32_t function, fg_basis basis)
{
	const double *row = fg_tally_row(tally, function, basis);
	/* Anscombe's 3/8 of a sample keeps that true near zero. */
	const double offset = 3.0 / 8 * fg_tally_period(tally);
	fg_moments sides[2], roots[2];

	fg_tally_moments(tally, row, true, sides);
	add_moments(tally, row, true, offset, roots);

	const fg_change change = fg_change_measure_roots(sides, roots, &tally->steady_noise);

	return fg_change_t_statistic(&change);
}

double fg_tally_growth(const fg_tally *tally, uint32_t node)
{
	const fg_column *columns = tally->profile->columns;

	return fg_weight_value(columns[1].self[node]) -
	       fg_weight_value(columns[0].self[node]) * tally->drift_ratio;
}
