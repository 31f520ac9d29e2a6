#include "render/tree.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "render/schedule.h"

typedef struct chart {
	fg_tree *tree;
	const fg_profile *profile;
	uint32_t *path; /* The current sample's nodes, by depth. */
	uint32_t *open; /* The rows that the previous sample ran through, by depth. */
	size_t open_depth;
} chart;

/* Fills `path` and returns the depth. */
static size_t trace_path(const fg_profile *profile, uint32_t leaf, uint32_t *path)
{
	size_t depth = 0;

	for (uint32_t node = leaf; node != FG_ROOT; node = profile->nodes[node].parent)
		depth++;
	for (size_t at = depth; at > 0; at--, leaf = profile->nodes[leaf].parent)
		path[at] = leaf;
	return depth;
}

static bool add_row(chart *c, uint32_t node, size_t depth, fg_span span)
{
	fg_tree *tree = c->tree;
	const size_t row = tree->outline.count;

	if (!FG_RESERVE(tree->spans, tree->span_capacity, row + 1) ||
	    !fg_outline_add(&tree->outline, (fg_outline_row){c->profile->nodes[node].frame,
							     (uint32_t)depth, node, false}))
		return false;
	tree->spans[row] = span;
	c->open[depth] = (uint32_t)row;
	return true;
}

/* How many of the open rows the sample may continue. A thread's own row spans its pauses. */
static size_t continuable_depth(const chart *c, const fg_slot *slot)
{
	if (!slot->after_pause)
		return c->open_depth;
	if (slot->starts_thread || c->open_depth == 0)
		return 0;
	return c->profile->frames[c->tree->outline.rows[c->open[1]].frame].kind == FG_KIND_THREAD;
}

static bool add_sample(chart *c, const fg_slot *slot)
{
	fg_outline *outline = &c->tree->outline;
	const size_t depth = trace_path(c->profile, slot->sample->node, c->path);
	size_t shared = continuable_depth(c, slot);

	for (size_t at = 1; at <= depth; at++) {
		if (at > shared || outline->rows[c->open[at]].node != c->path[at]) {
			shared = 0;
			if (!add_row(c, c->path[at], at,
				     (fg_span){.start = slot->start, .lane = slot->lane}))
				return false;
		}
		fg_span *span = &c->tree->spans[c->open[at]];

		span->width = slot->end - span->start;
	}
	c->open_depth = depth;
	outline->rows[c->open[depth]].ends_stack = true;
	for (size_t i = 0; i < c->profile->column_count; i++)
		fg_weight_add(&outline->self[i][c->open[depth]], slot->sample->weights[i]);
	return true;
}

static void write_stack(const chart *c, uint32_t leaf, fg_buffer *text)
{
	const size_t depth = trace_path(c->profile, leaf, c->path);

	text->len = 0;
	for (size_t at = 1; at <= depth; at++) {
		fg_frame_text frame =
			fg_profile_frame_text(c->profile, c->profile->nodes[c->path[at]].frame);

		fg_buffer_add(text, frame.name);
		fg_buffer_add(text, fg_frame_suffix(&frame));
		fg_buffer_add_char(text, at < depth ? ';' : ' ');
	}
}

static bool is_sorted_by_name(const chart *c)
{
	const fg_timeline *timeline = &c->profile->timeline;
	fg_buffer texts[2] = {{0}};
	bool sorted = timeline->count > 1;

	for (size_t i = 0; i < timeline->count && sorted; i++) {
		write_stack(c, timeline->samples[i].node, &texts[i % 2]);
		sorted = fg_str_compare(fg_buffer_str(&texts[(i + 1) % 2]),
					fg_buffer_str(&texts[i % 2])) < 0;
	}
	fg_buffer_free(&texts[0]);
	fg_buffer_free(&texts[1]);
	return sorted;
}

static fg_status add_samples(chart *c, const fg_schedule *schedule, fg_error *error)
{
	bool added =
		c->path && c->open && add_row(c, FG_ROOT, 0, (fg_span){.width = schedule->length});

	for (size_t i = 0; i < schedule->count && added; i++)
		added = add_sample(c, &schedule->slots[i]);
	return added ? fg_tree_sum(c->tree, error) : fg_fail_memory(error);
}

fg_status fg_tree_make_chart(fg_tree *tree, const fg_profile *profile, const fg_notes *notes,
			     fg_error *error)
{
	chart c = {tree, profile, calloc(profile->node_count, sizeof *c.path),
		   calloc(profile->node_count, sizeof *c.open), 0};
	fg_schedule schedule;
	fg_status status = fg_schedule_make(&schedule, profile, error);

	*tree = (fg_tree){.outline = {.profile = profile},
			  .lane_count = schedule.lane_count,
			  .timed = schedule.timed};
	if (status == FG_OK)
		status = add_samples(&c, &schedule, error);
	if (status == FG_OK && fg_weight_compare(tree->total[0][0], profile->columns[0].total) != 0)
		status = fg_fail(
			error, FG_BAD_INPUT,
			"--flamechart needs samples in order, and an input keeps only their sums");
	if (status == FG_OK && !tree->timed && is_sorted_by_name(&c)) {
		tree->lost_order = true;
		fg_note(notes,
			"the input is sorted by name, so it has lost its time order; for a true "
			"chart give fg-render the recording itself, without fg-collapse");
	}
	free(schedule.slots);
	free(c.path);
	free(c.open);
	return status;
}
