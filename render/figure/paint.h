/* The colour of each box, and the legend. */
#ifndef FG_RENDER_FIGURE_PAINT_H
#define FG_RENDER_FIGURE_PAINT_H

#include "render/figure/figure.h"

/* Fills in the figure's colours, and the legend that explains them. */
fg_status fg_paint(fg_figure *figure, fg_error *error);

/* The same for a comparison, whose `row_colours` are allocated. */
fg_status fg_paint_changes(fg_figure *figure, fg_error *error);

void fg_paint_add_legend(fg_figure *figure, fg_str meaning, fg_colour first, fg_colour second,
			 fg_colour third);

#endif
