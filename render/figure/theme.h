/* The colours of everything but the frames. */
#ifndef FG_RENDER_FIGURE_THEME_H
#define FG_RENDER_FIGURE_THEME_H

#include "render/options.h"

typedef enum fg_role {
	FG_ROLE_PAPER,
	FG_ROLE_INK,
	FG_ROLE_QUIET,
	FG_ROLE_WARNING,
	FG_ROLE_TRACE, /* Rules, and what stands in for frames that are not drawn. */
	FG_ROLE_COUNT,
} fg_role;

typedef struct fg_theme {
	fg_colour colours[FG_ROLE_COUNT];
	fg_colour paper_bottom; /* The paper fades to this. */
	bool dark;
	bool adapts; /* Where styles apply, fg_theme_dark takes over for readers who prefer it. */
} fg_theme;

extern const fg_theme fg_theme_dark;

fg_theme fg_theme_choose(const fg_render_options *options);

/* "paper" and so on: the role's name in classes and style variables. */
const char *fg_role_name(fg_role role);

#endif
