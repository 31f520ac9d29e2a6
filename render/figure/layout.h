/* Which rows are wide enough to draw, and where. viewer/layout.js does the same after a zoom. */
#ifndef FG_RENDER_FIGURE_LAYOUT_H
#define FG_RENDER_FIGURE_LAYOUT_H

#include "render/figure/figure.h"

#define FG_MARGIN 10.0
#define FG_DEFAULT_WIDTH 1200.0

typedef struct fg_extent {
	double x, width; /* Pixels from the graph's left edge. */
	uint32_t row;	 /* The first one, in a trace. */
	uint32_t end;	 /* The row after the last one that it stands for. */
	uint32_t level;	 /* 0 for the root. */
	/* A trace stands for neighbours that are too narrow or too deep to draw. Without it their
	 * weight would look like the parent's own. */
	bool is_trace;
} fg_extent;

typedef struct fg_layout {
	fg_extent *places; /* In the tree's order. */
	size_t count, capacity, level_count;
	double min_width;
	bool has_traces;
} fg_layout;

/* In pixels, with a margin on each side. */
static inline double fg_layout_picture_width(const fg_render_options *options)
{
	return options->width ? (double)options->width : FG_DEFAULT_WIDTH;
}

/* The layout must be freed even after a failure. */
fg_status fg_layout_make(fg_layout *layout, const fg_figure *figure, fg_error *error);
void fg_layout_free(fg_layout *layout);

#endif
