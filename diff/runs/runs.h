/* The table of runs. It sums them into one profile of two columns, which also keeps each stack's
 * weight in each run. */
#ifndef FG_DIFF_RUNS_RUNS_H
#define FG_DIFF_RUNS_RUNS_H

#include "collapse/transforms/apply.h"
#include "diff/options.h"
#include "lib/profile/facts.h"
#include "lib/profile/transform.h"
#include "lib/stats/period.h"

typedef struct fg_run {
	int side;	/* 0 is before. */
	uint32_t round; /* Its rank on its side, from 0. */
	fg_facts facts; /* Without a region. */
} fg_run;

typedef struct fg_module_builds {
	uint64_t ids[2]; /* By side: a number for the build id, or 0. */
} fg_module_builds;

typedef struct fg_runs {
	const fg_diff_options *options;
	fg_transformer *transformer;
	fg_notes notes;
	bool is_repeated;
	bool is_filtered; /* The transforms keep only a part of each run. */
	fg_run *table; /* In the order of arrival. Until the finish, the pair's repeats index it. */
	size_t capacity;
	fg_profile *pair, *so_far;
	uint32_t counts[2];
	fg_period_clues clues[2];
	bool has_counts[2], has_periods[2];
	fg_strings modules, build_ids;
	fg_module_builds *builds; /* By module. */
	size_t build_capacity;
	unsigned details; /* A bit for each fg_detail that a run has. */
} fg_runs;

/* `expected` counts the runs of both sides. The options must outlive the table, which must be freed
 * even after a failure. */
fg_status fg_runs_start(fg_runs *runs, const fg_diff_options *options,
			const fg_transform_options *transforms, size_t expected, fg_notes notes,
			fg_error *error);

/* Adds the side's next round. The sides may come in any order. Frames match as their folded text
 * does. The transforms replace `*run`, and may leave nothing of it: that is a measurement of 0.
 * `name` is for notes. `facts` may be NULL. With them, a run may weigh nothing. */
fg_status fg_runs_add(fg_runs *runs, int side, const char *name, const fg_facts *facts,
		      fg_profile **run, fg_error *error);

/* Whether the sides are known to have different builds of a module. */
bool fg_runs_rebuilt(const fg_runs *runs, fg_str module);

/* Turns the sums in `pair` into means, works out the sample counts and, if asked, normalises. */
fg_status fg_runs_finish(fg_runs *runs, fg_error *error);

/* The same into `so_far`, so that more runs can be added. */
fg_status fg_runs_average_so_far(fg_runs *runs, fg_error *error);
void fg_runs_free(fg_runs *runs);

#endif
