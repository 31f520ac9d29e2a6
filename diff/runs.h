/* Collects the runs of both sides into one profile of two columns. */
#ifndef FG_DIFF_RUNS_H
#define FG_DIFF_RUNS_H

#include "diff/options.h"
#include "lib/profile/period.h"

/* Replaces `*run`, which the caller frees even after a failure. */
typedef fg_status fg_run_transform(void *context, fg_profile **run, const fg_notes *notes,
				   fg_error *error);

/* Start from {.options = ...}. */
typedef struct fg_runs {
	const fg_diff_options *options;
	fg_run_transform *transform; /* May be NULL. */
	void *transform_context;
	const fg_notes *notes;
	bool refuses_weightless; /* Among repeated runs, one that weighs 0 has failed. */
	fg_profile *pair;
	uint32_t counts[2];
	fg_period_clues clues[2];
	bool has_counts[2], has_periods[2];
} fg_runs;

/* Side 0 is before. The sides may come in any order. Frames match as their folded text does.
 * The transforms replace `*run`, and may leave nothing of it: that is a measurement of 0. `name`
 * is for notes. */
fg_status fg_runs_add(fg_runs *runs, int side, const char *name, fg_profile **run, fg_error *error);

/* Turns the sums in `pair` into means, works out the sample counts and, if asked, normalises. */
fg_status fg_runs_finish(fg_runs *runs, fg_error *error);

void fg_runs_free(fg_runs *runs);

#endif
