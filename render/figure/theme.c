#include "render/figure/theme.h"

static const fg_theme light = {
	{0xffffff, 0x1f2328, 0x57606a, 0xa63a00, 0xd8dce1}, 0xffffff, false, false};
const fg_theme fg_theme_dark = {
	{0x15171c, 0xe8ebef, 0xa3acb7, 0xffb570, 0x3c424b}, 0x15171c, true, false};

static void set_paper(fg_theme *theme, fg_background paper)
{
	const fg_colour plain_ink = fg_colour_ink_on(paper.top);

	*theme = plain_ink == 0x000000 ? light : fg_theme_dark;
	theme->colours[FG_ROLE_PAPER] = paper.top;
	theme->paper_bottom = paper.bottom;
	theme->colours[FG_ROLE_TRACE] = fg_colour_mix(paper.top, plain_ink, 0.18);
	for (fg_role role = FG_ROLE_INK; role <= FG_ROLE_WARNING; role++)
		if (fg_colour_contrast(theme->colours[role], paper.top) < 4.5)
			theme->colours[role] = plain_ink;
}

fg_theme fg_theme_choose(const fg_render_options *options)
{
	fg_theme theme = options->theme == FG_THEME_DARK ? fg_theme_dark : light;

	theme.adapts = options->theme == FG_THEME_AUTO;
	if (options->background.top != FG_NO_COLOUR)
		set_paper(&theme, options->background);
	if (options->text_colour != FG_NO_COLOUR) {
		theme.colours[FG_ROLE_INK] = theme.colours[FG_ROLE_QUIET] = options->text_colour;
		theme.adapts = false;
	}
	return theme;
}

const char *fg_role_name(fg_role role)
{
	static const char *const names[FG_ROLE_COUNT] = {"paper", "ink", "quiet", "warning",
							 "trace"};

	return names[role];
}
