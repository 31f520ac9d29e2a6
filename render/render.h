/* From a profile to a picture or a table. */
#ifndef FG_RENDER_RENDER_H
#define FG_RENDER_RENDER_H

#include "lib/io/output.h"
#include "lib/profile/profile.h"
#include "render/options.h"

typedef enum fg_format {
	FG_FORMAT_SVG,
	FG_FORMAT_PNG,
	FG_FORMAT_HTML,
	FG_FORMAT_TEXT,
	FG_FORMAT_CSV,
	FG_FORMAT_JSON,
	FG_FORMAT_MARKDOWN,
	FG_FORMAT_NONE,
} fg_format;

/* Their names, in the same order, for a list of choices. */
#define FG_FORMAT_NAMES "svg", "png", "html", "text", "csv", "json", "md"

static inline bool fg_format_is_picture(fg_format format)
{
	return format <= FG_FORMAT_HTML;
}

/* The format that the extension of -o asks for, or a redirect into a picture's file. `output_path`
 * is NULL without -o. */
fg_format fg_format_of_destination(const char *output_path);

/* Refuses what would garble a terminal, and a name that promises a format we do not write. */
fg_status fg_format_check_destination(fg_format format, const char *output_path, fg_error *error);

/* A profile of two columns is shown as a comparison. For --flamechart it needs its timeline. A
 * failed write is left for fg_output_commit to report. */
fg_status fg_render(const fg_profile *profile, const fg_render_options *options, fg_format format,
		    fg_output *output, const fg_notes *notes, fg_error *error);

#endif
