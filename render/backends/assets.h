/* The files of viewer/, joined at build time by scripts/embed. */
#ifndef FG_RENDER_BACKENDS_ASSETS_H
#define FG_RENDER_BACKENDS_ASSETS_H

extern const char fg_asset_svg_script[], fg_asset_svg_style[];
extern const char fg_asset_html_script[], fg_asset_html_style[];

#endif
