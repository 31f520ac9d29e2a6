#include "render/tree.h"

#include <math.h>
#include <stdlib.h>

static double width_of_stack(double before, double after, int view)
{
	return view == FG_VIEW_BEFORE	? before
	       : view == FG_VIEW_AFTER	? after
	       : view == FG_VIEW_CHANGE ? fabs(after - before)
					: fmax(before, after);
}

/* By node. The caller frees it. */
static double *measure_widths(const fg_profile *profile, int view)
{
	double *widths = calloc(profile->node_count, sizeof *widths);

	for (size_t node = profile->node_count; widths && node-- > 0;) {
		double before = fg_weight_value(profile->columns[0].self[node]);
		double after =
			fg_weight_value(profile->columns[profile->column_count - 1].self[node]);

		widths[node] += width_of_stack(before, after, view);
		if (node != FG_ROOT)
			widths[profile->nodes[node].parent] += widths[node];
	}
	return widths;
}

fg_status fg_tree_sum(fg_tree *tree, fg_error *error)
{
	const fg_outline *outline = &tree->outline;
	const size_t columns = outline->profile->column_count;

	for (size_t i = 0; i < columns; i++) {
		tree->total[i] = calloc(outline->count, sizeof *tree->total[i]);
		if (!tree->total[i])
			return fg_fail_memory(error);
	}
	for (size_t row = outline->count; row-- > 0;) {
		uint32_t child = (uint32_t)row + 1;

		for (size_t i = 0; i < columns; i++)
			tree->total[i][row] = outline->self[i][row];
		for (; child < outline->count &&
		       outline->rows[child].depth > outline->rows[row].depth;
		     child = tree->spans[child].end)
			for (size_t i = 0; i < columns; i++)
				fg_weight_add(&tree->total[i][row], tree->total[i][child]);
		tree->spans[row].end = child;
	}
	return FG_OK;
}

static void place_children(fg_tree *tree, const double *widths)
{
	fg_span *spans = tree->spans;

	spans[0].width = widths[FG_ROOT];
	for (size_t row = 0; row < tree->outline.count; row++) {
		double start = spans[row].start;

		for (size_t child = row + 1; child < spans[row].end; child = spans[child].end) {
			spans[child].start = start;
			spans[child].width = widths[tree->outline.rows[child].node];
			start += spans[child].width;
		}
	}
}

fg_status fg_tree_make_graph(fg_tree *tree, const fg_profile *profile, int sort, int view,
			     fg_error *error)
{
	double *widths = measure_widths(profile, view);

	*tree = (fg_tree){.spans = calloc(profile->node_count, sizeof *tree->spans),
			  .lane_count = 1};
	fg_status status = widths && tree->spans ? FG_OK : fg_fail_memory(error);

	if (status == FG_OK)
		status = fg_outline_make(&tree->outline, profile,
					 sort == FG_SORT_WEIGHT ? widths : NULL, error);
	if (status == FG_OK)
		status = fg_tree_sum(tree, error);
	if (status == FG_OK)
		place_children(tree, widths);
	free(widths);
	return status;
}

void fg_tree_free(fg_tree *tree)
{
	fg_outline_free(&tree->outline);
	free(tree->spans);
	for (size_t i = 0; i < FG_MOST_COLUMNS; i++)
		free(tree->total[i]);
	*tree = (fg_tree){0};
}
