#include "collapse/formats/call_trees/call_tree.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"
#include "lib/names/rust.h"

typedef struct fg_open_row {
	fg_tree_row row; /* Its texts are no longer valid. */
	uint32_t node;
	fg_weight callees;
	double rounding; /* Of `callees`. */
} open_row;

static fg_weight excess(fg_weight over, fg_weight under)
{
	return fg_weight_compare(over, under) > 0 ? fg_weight_distance(over, under)
						  : fg_weight_of(0);
}

static fg_status refuse_sum(fg_error *error)
{
	return fg_fail(error, FG_BAD_INPUT, "the total" FG_WEIGHT_OVERFLOWS);
}

static fg_status add_unlisted(fg_call_tree *tree, uint32_t node, fg_weight weight, fg_error *error)
{

	if (fg_weight_is_zero(weight))
		return FG_OK;
	if (!fg_weight_add(&tree->unlisted, weight))
		return refuse_sum(error);
	return fg_builder_add_not_shown(tree->builder, node, weight, error);
}

/* A caller is charged what its callees came to, not what they claimed, so that rounding does not
 * pile up. `cut` says that callees may be missing. */
static fg_status close_row(fg_call_tree *tree, bool cut, fg_error *error)
{
	const open_row *open = &tree->path[--tree->depth];
	const fg_tree_row *row = &open->row;
	const fg_profile *profile = tree->builder->profile;
	fg_weight self = row->self, sum = open->callees;
	double rounding = open->rounding + row->rounding;

	if (!row->has_self && (!cut || row->idle))
		self = excess(row->total, sum);
	if (!fg_weight_add(&sum, self))
		return refuse_sum(error);
	/* An inverted tree lists a function's self weight again, shared among its callers. */
	if (row->has_self && !fg_weight_is_zero(row->total) &&
	    fg_weight_value(excess(sum, row->total)) > rounding)
		return fg_fail(error, FG_BAD_INPUT,
			       "%s and the rows under it weigh more than its total; if the call "
			       "tree is inverted, copy it again without that",
			       fg_excerpt_of(fg_profile_frame_text(profile,
								   profile->nodes[open->node].frame)
						     .name)
				       .text);
	fg_weight unlisted = excess(row->total, sum);

	if (fg_weight_value(unlisted) <= rounding)
		unlisted = fg_weight_of(0);
	else
		sum = row->total;
	if (tree->depth > 0) {
		open_row *caller = &tree->path[tree->depth - 1];

		caller->rounding += rounding;
		if (!fg_weight_add(&caller->callees, sum))
			return refuse_sum(error);
	}
	const fg_status status = add_unlisted(tree, open->node, unlisted, error);

	if (status != FG_OK || (fg_weight_is_zero(self) && !tree->keep_zeros))
		return status;
	if (row->idle)
		return fg_weight_add(&tree->idle, self) ? FG_OK : refuse_sum(error);
	return fg_builder_add(tree->builder, open->node, self, FG_UNTIMED, error);
}

static uint32_t frame_of(fg_call_tree *tree, fg_location location)
{
	fg_buffer *name = &tree->name;
	fg_str module = location.module;

	name->len = 0;
	if (tree->qualify && module.len > 0) {
		fg_scan_cut(&module, ".dylib");
		fg_buffer_add(name, module);
		fg_buffer_add_char(name, '`');
	}
	if (!fg_rust_name_tidy(name, location.name))
		fg_buffer_add(name, location.name);
	location.name = fg_buffer_str(name);
	return name->failed ? FG_NONE : fg_builder_frame(tree->builder, &location);
}

fg_status fg_call_tree_add(fg_call_tree *tree, const fg_tree_row *row, fg_error *error)
{
	fg_status status = FG_OK;

	while (status == FG_OK && tree->depth > 0 &&
	       tree->path[tree->depth - 1].row.indent >= row->indent)
		status = close_row(tree, false, error);
	if (status != FG_OK)
		return status;
	const uint32_t caller = tree->depth ? tree->path[tree->depth - 1].node : FG_ROOT;
	const uint32_t node =
		fg_profile_child(tree->builder->profile, caller, frame_of(tree, row->location));

	if (node == FG_NONE ||
	    !FG_APPEND(tree->path, tree->depth, tree->capacity, (open_row){*row, .node = node}))
		return fg_fail_memory(error);
	return FG_OK;
}

fg_status fg_call_tree_finish(fg_call_tree *tree, fg_status status, fg_error *error)
{
	const fg_reading *reading = tree->builder->reading;

	while (status == FG_OK && tree->depth > 0)
		status = close_row(tree, reading->cut, error);
	if (status == FG_OK) {
		fg_reading_note_left_out(reading, tree->builder->profile, tree->idle,
					 "waiting threads", "--idle keeps them");
		if (!fg_weight_is_zero(tree->unlisted))
			fg_note(reading->notes, "some rows weigh more than they and their listed "
						"callees explain; the rest is under " FG_NOT_SHOWN);
	}
	fg_buffer_free(&tree->name);
	free(tree->path);
	return status;
}
