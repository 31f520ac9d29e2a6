/* All the runs of fg-diff so far. They are judged as whole programs or, if any has benchmarks, as a
 * suite. */
#ifndef FG_DIFF_EVIDENCE_H
#define FG_DIFF_EVIDENCE_H

#include "diff/benchmarks/suite.h"
#include "render/options.h"

typedef struct fg_evidence {
	const fg_diff_options *options;
	const fg_transform_options *transforms;
	const fg_render_options *render;
	fg_notes notes;

	fg_runs runs;
	fg_suite suite;
	fg_comparison comparison; /* Of the last look. */
} fg_evidence;

/* Set the first group of fields, and leave the rest {0}. `expected` counts the runs of both sides.
 * A second call forgets all the runs. Free the evidence even after a failure. */
fg_status fg_evidence_start(fg_evidence *evidence, size_t expected, fg_error *error);

/* The transforms change the run's profiles. `name` is for notes. */
fg_status fg_evidence_add(fg_evidence *evidence, int side, const char *name, fg_measured_run *run,
			  fg_error *error);

static inline bool fg_evidence_is_suite(const fg_evidence *evidence)
{
	return evidence->suite.names.count > 0;
}

fg_status fg_evidence_judge(fg_evidence *evidence, fg_look look, fg_error *error);
void fg_evidence_free(fg_evidence *evidence);

#endif
