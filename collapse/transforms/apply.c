#include "collapse/transforms/apply.h"

#include <stdlib.h>

#include "collapse/transforms/steps.h"
#include "lib/base/array.h"
#include "lib/profile/amount.h"
#include "lib/profile/sample_counts.h"

/* Stacks are chosen by the names that the input has, and only then are the names changed. */
static const struct {
	const char *flag;
	fg_step *run;
} steps[] = {
	{"--time", fg_step_time},
	{"--demangle", fg_step_demangle},
	{"--focus", fg_step_focus},
	{"--ignore", fg_step_ignore},
	{"--merge-threads", fg_step_merge_threads},
	{"--skip-after", fg_step_skip_after},
	{"--root", fg_step_root},
	{"--hide", fg_step_hide},
	{"--modules", fg_step_modules},
	{"--rename", fg_step_rename},
	{"--stable-names", fg_step_stable_names},
	{"--fold-recursion", fg_step_fold_recursion},
};

struct fg_transformer {
	fg_step_state state;
	bool keep_order;

	/* Over all columns, and all inputs that have stacks. */
	size_t inputs, emptied;
	size_t last_to_empty; /* The latest step that took the last stack of an input. */
	double total, removed[FG_COUNT_OF(steps)];
	fg_unit unit;
	char unit_name[FG_MEASURE_NAME_SIZE];
};

fg_status fg_transformer_new(const fg_transform_options *options, bool keep_order,
			     fg_transformer **transformer, fg_error *error)
{
	*transformer = calloc(1, sizeof **transformer);
	if (!*transformer)
		return fg_fail_memory(error);
	fg_step_state *state = &(*transformer)->state;

	(*transformer)->keep_order = keep_order;
	state->options = options;
	state->found.skipped_after = calloc(options->skip_after.count + 1, sizeof(bool));
	const struct {
		fg_patterns *patterns;
		const char *flag;
		const fg_text_list *texts;
	} flags[] = {
		{&state->focus, "--focus", &options->focus},
		{&state->ignore, "--ignore", &options->ignore},
		{&state->root, "--root", &options->root},
		{&state->hide, "--hide", &options->hide},
		{&state->rename, "--rename", &options->rename},
	};
	fg_status status = state->found.skipped_after ? FG_OK : fg_fail_memory(error);

	for (size_t i = 0; i < FG_COUNT_OF(flags) && status == FG_OK; i++)
		status = fg_patterns_compile(flags[i].patterns, flags[i].flag, flags[i].texts,
					     flags[i].patterns == &state->rename, error);
	return status;
}

void fg_transformer_free(fg_transformer *transformer)
{
	if (!transformer)
		return;
	fg_step_state *state = &transformer->state;

	fg_patterns_free(&state->focus);
	fg_patterns_free(&state->ignore);
	fg_patterns_free(&state->root);
	fg_patterns_free(&state->hide);
	fg_patterns_free(&state->rename);
	fg_patterns_free(&state->thread_names);
	fg_buffer_free(&state->found.guessed_thread);
	free(state->found.skipped_after);
	free(transformer);
}

static void count_input(fg_transformer *t, const fg_profile *profile)
{
	if (t->inputs++ == 0 || *profile->measures[0].unit) {
		t->unit = fg_unit_of(profile);
		fg_measure_set_name(t->unit_name, fg_str_of(t->unit.name));
		t->unit.name = t->unit_name;
	}
	for (size_t column = 0; column < profile->column_count; column++)
		t->total += fg_weight_value(profile->columns[column].total);
}

static fg_status run_step(fg_transformer *t, size_t step, fg_profile **profile, fg_error *error)
{
	fg_profile *from = *profile, *made = NULL;
	const fg_status status = steps[step].run(&t->state, from, &made, error);

	if (status != FG_OK || !made) {
		fg_profile_free(made);
		return status;
	}
	for (size_t column = 0; column < from->column_count; column++)
		t->removed[step] += fg_weight_value(fg_weight_distance(
			from->columns[column].total, made->columns[column].total));
	if (made->node_count == 1 && from->node_count > 1) {
		t->emptied++;
		t->last_to_empty = step > t->last_to_empty ? step : t->last_to_empty;
	}
	memcpy(made->levels, from->levels, sizeof made->levels);
	fg_profile_free(from);
	*profile = made;
	return FG_OK;
}

fg_status fg_transformer_apply(fg_transformer *transformer, fg_profile **profile,
			       const fg_notes *notes, fg_error *error)
{
	fg_status status = FG_OK;

	if (!fg_profile_has_stacks(*profile))
		return FG_OK;
	const fg_unfiltered whole = fg_unfiltered_of(*profile);

	count_input(transformer, *profile);
	transformer->state.notes = notes;
	for (size_t step = 0; step < FG_COUNT_OF(steps) && status == FG_OK; step++)
		status = run_step(transformer, step, profile, error);

	fg_profile *result = *profile;

	fg_profile_recount(result, &whole);
	if (!transformer->keep_order) {
		free(result->timeline.samples);
		result->timeline = (fg_timeline){0};
	}
	return status;
}

static void note_findings(const fg_transformer *t, const fg_notes *notes)
{
	const fg_step_state *state = &t->state;
	const fg_transform_options *options = state->options;
	const fg_findings *found = &state->found;
	const fg_str thread = fg_buffer_str(&found->guessed_thread);

	if (options->demangle && !found->mangled_names)
		fg_note(notes, "--demangle: no name is mangled C++ or Rust");
	if (thread.len > 0)
		fg_note(notes, "--merge-threads: first frames such as %.*s are taken to be threads",
			thread.len < 80 ? (int)thread.len : 80, thread.data);
	else if (options->merge_threads && !found->threads)
		fg_note(notes,
			"--merge-threads: no frame is known to be a thread; --hide takes out "
			"frames by name");
	for (size_t i = 0; i < options->skip_after.count; i++)
		if (!found->skipped_after[i])
			fg_note(notes, "--skip-after: no function is named %s",
				options->skip_after.items[i]);
	if (found->inputs_without_modules == t->inputs)
		fg_note(notes, "--modules: the input does not say which module a function is in");
	else if (found->inputs_without_modules > 0)
		fg_note(notes, "--modules: no modules are known for %zu of the %zu inputs",
			found->inputs_without_modules, t->inputs);
	fg_patterns_note_unmatched(&state->focus, notes);
	fg_patterns_note_unmatched(&state->ignore, notes);
	fg_patterns_note_unmatched(&state->root, notes);
	fg_patterns_note_unmatched(&state->hide, notes);
	fg_patterns_note_unmatched(&state->rename, notes);
}

static fg_status refuse_nothing(const fg_transformer *t, fg_error *error)
{
	fg_step *const step = steps[t->last_to_empty].run;
	fg_buffer reason = {0};

	if (step == fg_step_time) {
		fg_buffer_add_text(&reason, "the samples end after ");
		fg_amount_write(&reason, fg_weight_of(t->state.found.longest_time),
				&FG_UNIT_NANOSECONDS);
		fg_buffer_add_text(&reason, ", and none is in the range");
	} else {
		fg_buffer_add_text(&reason, step == fg_step_hide     ? "every frame matches"
					    : step == fg_step_ignore ? "every stack has a match"
								     : "no stack has a match");
	}
	if (step == fg_step_focus || step == fg_step_root)
		fg_patterns_add_place_hint(&reason, step == fg_step_focus ? &t->state.focus
									  : &t->state.root);
	fg_error_set(error, "%s leaves nothing: %s", steps[t->last_to_empty].flag,
		     fg_buffer_text(&reason));
	fg_buffer_free(&reason);
	return FG_BAD_INPUT;
}

fg_status fg_transformer_finish(const fg_transformer *transformer, const fg_notes *notes,
				fg_error *error)
{
	const bool nothing_left = transformer->emptied == transformer->inputs;
	const size_t told = nothing_left ? transformer->last_to_empty : FG_COUNT_OF(steps);
	fg_buffer amount = {0};

	if (transformer->inputs == 0)
		return FG_OK;
	for (size_t step = 0; step < told; step++) {
		if (transformer->removed[step] <= 0)
			continue;
		amount.len = 0;
		fg_amount_write_estimate(&amount, transformer->removed[step], &transformer->unit);
		fg_buffer_add_text(&amount, " (");
		fg_amount_write_percent(&amount, transformer->removed[step] / transformer->total,
					1);
		fg_note(notes, "%s left out %s)", steps[step].flag, fg_buffer_text(&amount));
	}
	fg_buffer_free(&amount);
	if (nothing_left)
		return refuse_nothing(transformer, error);
	if (transformer->emptied > 0)
		fg_note(notes, "nothing is left of %zu of the %zu inputs", transformer->emptied,
			transformer->inputs);
	note_findings(transformer, notes);
	return FG_OK;
}
