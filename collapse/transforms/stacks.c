/* The transforms that leave out stacks or frames. */
#include <stdlib.h>

#include "collapse/symbol_text.h"
#include "collapse/transforms/steps.h"
#include "lib/base/scan.h"
#include "lib/profile/transform.h"

typedef struct filter {
	fg_fate_rule *rule;
	uint8_t root_fate;
	bool matches_modules;
} filter;

static uint8_t keep_through(bool marked, uint8_t caller)
{
	return marked ? 0 : caller;
}

static uint8_t drop_through(bool marked, uint8_t caller)
{
	return marked ? FG_PRUNE_STACK : caller;
}

/* As in pprof, a stack goes once all its frames have. */
static uint8_t pass_over(bool marked, uint8_t caller)
{
	return marked ? FG_PRUNE_FRAME | (caller & FG_PRUNE_STACK) : 0;
}

static fg_status match_frame(fg_patterns *patterns, const fg_frame_text *frame, bool with_module,
			     bool *found, fg_error *error)
{
	fg_status status = fg_patterns_match(patterns, frame->name, found, error);

	if (status == FG_OK && with_module && frame->module.len > 0)
		status = fg_patterns_match(patterns, frame->module, found, error);
	if (status == FG_OK && frame->suffixed) {
		fg_buffer label = {0};

		fg_buffer_add(&label, frame->name);
		fg_buffer_add(&label, fg_frame_suffix(frame));
		status = label.failed
				 ? fg_fail_memory(error)
				 : fg_patterns_match(patterns, fg_buffer_str(&label), found, error);
		fg_buffer_free(&label);
	}
	return status;
}

static fg_status prune_matching(const fg_profile *from, fg_patterns *patterns, filter how,
				fg_profile **made, fg_error *error)
{
	if (patterns->count == 0)
		return FG_OK;
	bool *marks = calloc(from->frame_count + 1, sizeof *marks);
	fg_status status = marks ? FG_OK : fg_fail_memory(error);

	for (uint32_t frame = 0; frame < from->frame_count && status == FG_OK; frame++) {
		const fg_frame_text text = fg_profile_frame_text(from, frame);

		status = match_frame(patterns, &text, how.matches_modules, &marks[frame], error);
	}
	if (status == FG_OK)
		status = fg_profile_prune_marked(from, marks, how.rule, how.root_fate, made, error);
	free(marks);
	return status;
}

fg_status fg_step_focus(fg_step_state *state, const fg_profile *from, fg_profile **made,
			fg_error *error)
{
	return prune_matching(from, &state->focus, (filter){keep_through, FG_PRUNE_STACK, true},
			      made, error);
}

fg_status fg_step_ignore(fg_step_state *state, const fg_profile *from, fg_profile **made,
			 fg_error *error)
{
	return prune_matching(from, &state->ignore, (filter){drop_through, 0, true}, made, error);
}

fg_status fg_step_root(fg_step_state *state, const fg_profile *from, fg_profile **made,
		       fg_error *error)
{
	return prune_matching(from, &state->root, (filter){fg_fate_start_at, FG_PRUNE_STACK, false},
			      made, error);
}

fg_status fg_step_hide(fg_step_state *state, const fg_profile *from, fg_profile **made,
		       fg_error *error)
{
	return prune_matching(from, &state->hide, (filter){pass_over, FG_PRUNE_STACK, true}, made,
			      error);
}

fg_status fg_step_skip_after(fg_step_state *state, const fg_profile *from, fg_profile **made,
			     fg_error *error)
{
	const fg_text_list *names = &state->options->skip_after;

	if (names->count == 0)
		return FG_OK;
	bool *marks = calloc(from->frame_count + 1, sizeof *marks);

	if (!marks)
		return fg_fail_memory(error);
	for (size_t i = 0; i < names->count; i++) {
		/* inferno matches the symbol as perf prints it, arguments included. */
		fg_str name = fg_str_of(names->items[i]), bare = fg_symbol_without_arguments(name);

		for (uint32_t frame = 0; frame < from->frame_count; frame++) {
			fg_str own = from->strings.items[from->frames[frame].name];

			if (fg_str_equal(own, name) || fg_str_equal(own, bare))
				state->found.skipped_after[i] = marks[frame] = true;
		}
	}
	const fg_status status = fg_profile_rebase(from, marks, true, made, error);

	free(marks);
	return status;
}

/* callgrind calls the deeper levels of a recursion f'2, f'3... */
static bool read_alike(const fg_str *names, const fg_frame *a, const fg_frame *b)
{
	return (a->name == b->name || fg_str_equal(fg_scan_without_number(names[a->name], '\''),
						   fg_scan_without_number(names[b->name], '\''))) &&
	       a->suffixed == b->suffixed && (!a->suffixed || a->kind == b->kind);
}

fg_status fg_step_fold_recursion(fg_step_state *state, const fg_profile *from, fg_profile **made,
				 fg_error *error)
{
	if (!state->options->fold_recursion)
		return FG_OK;
	uint8_t *fates = calloc(from->node_count, sizeof *fates);

	if (!fates)
		return fg_fail_memory(error);
	for (size_t node = FG_ROOT + 1; node < from->node_count; node++) {
		const fg_node *callee = &from->nodes[node];

		if (callee->parent != FG_ROOT &&
		    read_alike(from->strings.items, &from->frames[callee->frame],
			       &from->frames[from->nodes[callee->parent].frame]))
			fates[node] = FG_PRUNE_FRAME;
	}
	const fg_status status = fg_profile_prune(from, fates, made, error);

	free(fates);
	return status;
}
