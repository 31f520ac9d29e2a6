/* Collects the runs of both sides into one profile of two columns. */
#ifndef FG_DIFF_RUNS_H
#define FG_DIFF_RUNS_H

#include "collapse/transforms/apply.h"
#include "diff/options.h"
#include "lib/profile/period.h"

/* Start from {.options = ...}. */
typedef struct fg_runs {
	const fg_diff_options *options;
	fg_transformer *transformer; /* May be NULL. It is freed with the rest. */
	const fg_notes *notes;
	bool refuses_weightless; /* Among repeated runs, one that weighs 0 has failed. */
	fg_profile *pair;
	uint32_t counts[2];
	fg_period_clues clues[2];
	bool has_counts[2], has_periods[2];
} fg_runs;

/* Before `run` is added: notes, under its `name`, if only one of the sides states a unit. */
void fg_runs_note_guessed_unit(const fg_runs *runs, int side, const char *name,
			       const fg_profile *run);

/* Side 0 is before. The sides may come in any order. Frames match as their folded text does.
 * The transforms replace `*run`, and may leave nothing of it: that is a measurement of 0. */
fg_status fg_runs_add(fg_runs *runs, int side, fg_profile **run, fg_error *error);

/* Turns the sums in `pair` into means, works out the sample counts and, if asked, normalises. */
fg_status fg_runs_finish(fg_runs *runs, fg_error *error);

void fg_runs_free(fg_runs *runs);

#endif
