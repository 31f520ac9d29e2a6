#include "render/figure/layout.h"

#include <stdlib.h>

#include "lib/base/array.h"

/* More frames than this make a file slow to load, and the narrow ones cannot be told apart. */
#define CROWDED 1500
#define NARROWEST_TRACE 0.5

static double choose_min_width(const fg_figure *figure, double graph_width)
{
	static const double choices[] = {0.1, 0.25, 0.5, 1};
	const fg_min_width *asked = &figure->options->min_width;
	const double scale = graph_width / figure->whole;
	size_t choice = 0;

	if (asked->given)
		return asked->percent ? asked->value / 100 * graph_width : asked->value;
	for (; choice + 1 < FG_COUNT_OF(choices); choice++) {
		size_t wider = 0;

		for (size_t row = 0; row < figure->tree.outline.count && wider <= CROWDED; row++)
			wider += figure->tree.spans[row].width * scale >= choices[choice];
		if (wider <= CROWDED)
			break;
	}
	return choices[choice];
}

static bool add_place(fg_layout *layout, const fg_figure *figure, fg_extent place)
{
	if (place.is_trace && place.width < NARROWEST_TRACE) {
		/* In a chart nothing else shows that work was done there, and a match is sought. */
		if (place.width == 0 ||
		    !(figure->tree.timed || fg_figure_has_match(figure, place.row, place.end)))
			return true;
		place.width = NARROWEST_TRACE;
	}
	layout->has_traces |= place.is_trace;
	return FG_APPEND(layout->places, layout->count, layout->capacity, place);
}

static bool continues_trace(const fg_tree *tree, const fg_extent *trace, const fg_extent *next)
{
	return next->is_trace && next->level == trace->level &&
	       tree->spans[next->row].lane == tree->spans[trace->row].lane &&
	       next->x - (trace->x + trace->width) < NARROWEST_TRACE;
}

/* Leaves each place's depth in its level. */
static bool place_rows(fg_layout *layout, const fg_figure *figure, double scale)
{
	const fg_tree *tree = &figure->tree;
	const uint64_t max_depth = figure->options->max_depth;
	fg_extent trace = {.is_trace = true};

	for (uint32_t row = 0; row < tree->outline.count;) {
		const fg_span *span = &tree->spans[row];
		fg_extent place = {span->start * scale,
				   span->width * scale,
				   row,
				   row + 1,
				   tree->outline.rows[row].depth,
				   false};

		place.is_trace = row > 0 && (place.width < layout->min_width || place.width == 0 ||
					     (max_depth && place.level > max_depth));
		row = place.end = place.is_trace ? span->end : row + 1;
		if (continues_trace(tree, &trace, &place)) {
			trace.width = place.x + place.width - trace.x;
			trace.end = place.end;
			continue;
		}
		if (!add_place(layout, figure, trace) ||
		    (!place.is_trace && !add_place(layout, figure, place)))
			return false;
		trace = place.is_trace ? place : (fg_extent){.is_trace = true};
	}
	return add_place(layout, figure, trace);
}

/* Stacks the lanes, with an empty level between two. */
static bool stack_lanes(fg_layout *layout, const fg_tree *tree)
{
	uint32_t *bases = calloc(tree->lane_count, sizeof *bases), next = 0;

	if (!bases)
		return false;
	for (size_t i = 0; i < layout->count; i++) {
		uint32_t *height = &bases[tree->spans[layout->places[i].row].lane];

		if (layout->places[i].level > *height)
			*height = layout->places[i].level;
	}
	for (size_t lane = 0; lane < tree->lane_count; lane++) {
		uint32_t height = bases[lane];

		bases[lane] = next;
		next += height > 0 ? height + 1 : 0;
	}
	for (size_t i = 1; i < layout->count; i++)
		layout->places[i].level += bases[tree->spans[layout->places[i].row].lane];
	layout->level_count = next > 0 ? next : 1;
	free(bases);
	return true;
}

fg_status fg_layout_make(fg_layout *layout, const fg_figure *figure, fg_error *error)
{
	const double graph_width = fg_layout_picture_width(figure->options) - 2 * FG_MARGIN;

	*layout = (fg_layout){.min_width = choose_min_width(figure, graph_width)};
	if (!place_rows(layout, figure, graph_width / figure->whole) ||
	    !stack_lanes(layout, &figure->tree))
		return fg_fail_memory(error);
	return FG_OK;
}

void fg_layout_free(fg_layout *layout)
{
	free(layout->places);
}
