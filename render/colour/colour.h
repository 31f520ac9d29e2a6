/* A colour, and its spellings. */
#ifndef FG_RENDER_COLOUR_COLOUR_H
#define FG_RENDER_COLOUR_COLOUR_H

#include "lib/base/buffer.h"

typedef uint32_t fg_colour; /* 0xRRGGBB */

#define FG_NO_COLOUR UINT32_MAX

/* Reads #rrggbb, #rgb or rgb(r,g,b). */
bool fg_colour_parse(fg_str text, fg_colour *colour);

/* As #rrggbb. */
void fg_colour_write(fg_buffer *out, fg_colour colour);

/* 0 is red, 1 green, 2 blue. */
static inline unsigned fg_colour_channel(fg_colour colour, int channel)
{
	return colour >> (16 - 8 * channel) & 0xff;
}

/* Each channel moves from `from` toward `to` by its own part, from 0 to 1. */
fg_colour fg_colour_blend(fg_colour from, fg_colour to, const double parts[3]);
fg_colour fg_colour_mix(fg_colour from, fg_colour to, double part);

/* The WCAG contrast ratio, from 1 to 21. */
double fg_colour_contrast(fg_colour a, fg_colour b);

/* Black or white, whichever reads better on `fill`: the contrast is always above 4.5. */
fg_colour fg_colour_ink_on(fg_colour fill);

#endif
