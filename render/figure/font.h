/* How wide text will be. The reader's machine picks the actual font, so these are upper bounds. */
#ifndef FG_RENDER_FIGURE_FONT_H
#define FG_RENDER_FIGURE_FONT_H

#include "render/options.h"

#define FG_CUT_MARK "…"

enum {
	FG_ASCII_COUNT = 128
};

/* The characters up to `last`, from the end of the previous range. */
typedef struct fg_width_range {
	uint32_t last;
	bool certain; /* If not, a fallback font may pass the estimate. */
	double width; /* 0 for a letter that any font has, at its widest usual width. */
} fg_width_range;

/* Ends with U+10FFFF. */
extern const fg_width_range fg_width_ranges[];

/* Widths are in units of the font size. */
typedef struct fg_font {
	char family[256]; /* A CSS list. */
	double size;
	double ascii[FG_ASCII_COUNT];
	double letter;
} fg_font;

void fg_font_for_labels(fg_font *font, const fg_render_options *options);
void fg_font_for_captions(fg_font *font, double size);

/* Texts here must be printable, as from fg_utf8_add_printable. In pixels. */
double fg_font_measure(const fg_font *font, fg_str text);
bool fg_font_is_certain(fg_str text);

/* The longest start or end of `text` that fits in `room` pixels. */
fg_str fg_font_fit_start(const fg_font *font, fg_str text, double room);
fg_str fg_font_fit_end(const fg_font *font, fg_str text, double room);

#endif
