/* A frame's tooltip. viewer/details.js writes the same text after a zoom. */
#ifndef FG_RENDER_FIGURE_DETAILS_H
#define FG_RENDER_FIGURE_DETAILS_H

#include "render/figure/figure.h"

/* "parse (412 ms, 41.20%; self 12 ms, 1.20%)". The name is not yet escaped. */
void fg_details_write(fg_buffer *out, const fg_figure *figure, size_t row);

#endif
