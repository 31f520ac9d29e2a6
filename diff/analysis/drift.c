#include "diff/analysis/drift.h"

#include <math.h>
#include <stdlib.h>

#include "lib/stats/median.h"
#include "lib/stats/period.h"

/* A reference function is one with enough samples to measure the machine's speed by. */
#define LEAST_REFERENCE_SAMPLES 10
#define LEAST_REFERENCE_SHARE 0.005
#define FEWEST_REFERENCES 3

/* Standard deviations, as shares: what is assumed with one run a side, and the least believed. */
#define ASSUMED_FUNCTION_SPREAD 0.04
#define ASSUMED_DRIFT_SPREAD 0.09
#define LEAST_FUNCTION_SPREAD 0.02

typedef struct reference_functions {
	uint32_t *functions;
	double *log_means, *scratch;
	size_t count;
} reference_functions;

static double mean_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

static void find_references(const fg_tally *tally, reference_functions *found)
{
	const double period = fg_tally_period(tally);
	const double least =
		period > 0 ? LEAST_REFERENCE_SAMPLES * period
			   : LEAST_REFERENCE_SHARE * mean_of(tally->run_totals, tally->run_count);

	for (uint32_t function = 0; function < tally->profile->frame_count; function++) {
		const double *row = fg_tally_row(tally, function, FG_SELF);
		double log_sum = 0;

		if (mean_of(row, tally->run_count) < least)
			continue;
		/* A wait does not follow the speed of the machine. */
		if (tally->raw_noise.has_waits && fg_period_is_wait(tally->profile, function))
			continue;
		for (size_t run = 0; run < tally->run_count; run++)
			log_sum += row[run] > 0 ? log(row[run]) : -INFINITY;
		if (!isfinite(log_sum))
			continue;
		found->functions[found->count] = function;
		found->log_means[found->count++] = log_sum / (double)tally->run_count;
	}
}

/* Two runs on one CPU had the same machine, so all that differs between their drifts from round to
 * round is the error of measuring it. What differs in every round stays. */
static void share_drifts(fg_tally *tally)
{
	const size_t rounds = tally->before_runs;
	double *before = tally->drifts, *after = tally->drifts + rounds, half = 0;

	for (size_t round = 0; round < rounds; round++)
		half += log(after[round] / before[round]) / (double)(2 * rounds);
	for (size_t round = 0; round < rounds; round++) {
		const double shared = sqrt(before[round] * after[round]);

		before[round] = shared * exp(-half);
		after[round] = shared * exp(half);
	}
}

/* The median, unlike the run's total, is not moved by the few functions that really changed. */
static void measure_drifts(fg_tally *tally, const reference_functions *by, bool on_one_cpu)
{
	const size_t runs = tally->run_count, before = tally->before_runs;

	tally->has_drifts = by->count >= FEWEST_REFERENCES && !tally->raw_noise.is_exact;
	for (size_t run = 0; run < runs; run++) {
		for (size_t i = 0; i < by->count; i++)
			by->scratch[i] = log(fg_tally_row(tally, by->functions[i], FG_SELF)[run]) -
					 by->log_means[i];
		tally->drifts[run] = tally->has_drifts ? exp(fg_median(by->scratch, by->count)) : 1;
	}
	if (on_one_cpu && tally->is_paired)
		share_drifts(tally);

	const double mean = mean_of(tally->drifts, runs);

	for (size_t run = 0; run < runs; run++)
		tally->drifts[run] /= mean;
	tally->drift_ratio =
		mean_of(tally->drifts + before, runs - before) / mean_of(tally->drifts, before);
}

/* The median reference function's spread beyond counting noise. */
static double measure_spread(const fg_tally *tally, const reference_functions *by, bool steady)
{
	fg_moments sides[2];

	for (size_t i = 0; i < by->count; i++) {
		fg_tally_moments(tally, fg_tally_row(tally, by->functions[i], FG_SELF), steady,
				 sides);

		const double extra = fg_moments_variance(sides) -
				     fg_noise_counting_variance(&tally->raw_noise, sides);

		by->scratch[i] = sqrt(fmax(extra, 0)) / ((sides[0].mean + sides[1].mean) / 2);
	}
	return fmax(by->count > 0 ? fg_median(by->scratch, by->count) : 0, LEAST_FUNCTION_SPREAD);
}

fg_status fg_drift_measure(fg_tally *tally, bool on_one_cpu, fg_error *error)
{
	const size_t most = tally->profile->frame_count + 1;
	reference_functions by = {calloc(most, sizeof *by.functions),
				  calloc(most, sizeof *by.log_means),
				  calloc(most, sizeof *by.scratch), 0};
	const fg_status status =
		by.functions && by.log_means && by.scratch ? FG_OK : fg_fail_memory(error);

	tally->steady_noise = tally->raw_noise;
	if (status == FG_OK) {
		find_references(tally, &by);
		measure_drifts(tally, &by, on_one_cpu);
	}
	if (status == FG_OK && tally->run_count > 2) {
		tally->raw_noise.spread = measure_spread(tally, &by, false);
		tally->steady_noise.spread = measure_spread(tally, &by, true);
	} else {
		tally->raw_noise.spread = hypot(ASSUMED_FUNCTION_SPREAD, ASSUMED_DRIFT_SPREAD);
		tally->steady_noise.spread =
			tally->has_drifts ? ASSUMED_FUNCTION_SPREAD : tally->raw_noise.spread;
	}
	free(by.functions);
	free(by.log_means);
	free(by.scratch);
	return status;
}
