/* The still picture as rectangles and text, in pixels. SVG and PNG only copy it out. */
#ifndef FG_RENDER_FIGURE_SCENE_H
#define FG_RENDER_FIGURE_SCENE_H

#include "render/figure/layout.h"

#define FG_LABEL_INSET 3.0
#define FG_FRAME_GAP 0.6	  /* The width of the line of paper around each frame. */
#define FG_NARROWEST_OUTLINED 1.5 /* That line would hide a narrower frame. */

typedef struct fg_rect {
	double x, y, width, height;
} fg_rect;

/* Text outside the frames. `y` is its baseline. */
typedef struct fg_caption {
	fg_str text; /* Printable; held by the scene. */
	double x, y, size;
	fg_role role;
	bool bold;
} fg_caption;

/* A rectangle that is not a frame: a swatch, a tick or a trace. */
typedef struct fg_mark {
	fg_rect rect;
	fg_colour colour; /* FG_NO_COLOUR for the theme's trace colour. */
} fg_mark;

typedef struct fg_box {
	fg_rect rect;
	uint32_t row;
	fg_colour fill;
	fg_str label; /* Printable; held by the scene; may be empty. */
} fg_box;

typedef struct fg_scene {
	const fg_figure *figure;
	fg_layout layout;
	double width, height;
	double baseline; /* Of a label, below the top of its box. */
	fg_caption *captions;
	fg_mark *marks;
	fg_box *boxes;
	size_t caption_count, caption_capacity, mark_count, mark_capacity, box_count;
	fg_strings texts;
	bool failed;
} fg_scene;

/* The figure must outlive the scene, which must be freed even after a failure. */
fg_status fg_scene_make(fg_scene *scene, const fg_figure *figure, fg_error *error);
void fg_scene_free(fg_scene *scene);

/* What the legend calls a trace. */
const char *fg_scene_trace_meaning(const fg_scene *scene);

#endif
