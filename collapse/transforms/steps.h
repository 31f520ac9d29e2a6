/* The single transforms, and the state that they share. Only this folder includes it. */
#ifndef FG_COLLAPSE_TRANSFORMS_STEPS_H
#define FG_COLLAPSE_TRANSFORMS_STEPS_H

#include "collapse/transforms/options.h"
#include "collapse/transforms/patterns.h"
#include "lib/profile/profile.h"

/* What the steps have come across in the inputs so far. */
typedef struct fg_findings {
	bool *skipped_after; /* By function that --skip-after names. */
	bool mangled_names, threads;
	/* The first frame that was taken for a thread without its kind. */
	fg_buffer guessed_thread;
	size_t inputs_without_modules;
	uint64_t longest_time;
} fg_findings;

typedef struct fg_step_state {
	const fg_transform_options *options;
	const fg_notes *notes;
	fg_patterns focus, ignore, root, hide, rename, thread_names;
	fg_findings found;
} fg_step_state;

/* Sets `*made` to a new profile, which the caller frees even after a failure, or leaves it NULL if
 * there is nothing to change. The counts in the measures are the caller's to put right. */
typedef fg_status fg_step(fg_step_state *state, const fg_profile *from, fg_profile **made,
			  fg_error *error);

fg_step fg_step_time;
fg_step fg_step_focus, fg_step_ignore, fg_step_skip_after, fg_step_root, fg_step_hide;
fg_step fg_step_merge_threads, fg_step_fold_recursion;
fg_step fg_step_demangle, fg_step_modules, fg_step_rename, fg_step_stable_names;

#endif
