#ifndef FG_RENDER_PAINT_H
#define FG_RENDER_PAINT_H

#include "render/figure.h"

/* Fills in the figure's colours, and the legend that explains them. */
fg_status fg_paint(fg_figure *figure, fg_error *error);

#endif
