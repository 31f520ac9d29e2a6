/* The inside of fg_options: the tools' own option structs, filled through their own tables. */
#ifndef FG_API_OPTIONS_H
#define FG_API_OPTIONS_H

#include <fg/options.h>

#include "collapse/read_options.h"
#include "diff/options.h"
#include "lib/export/folded.h"
#include "render/options.h"

typedef struct fg_setting {
	const char *name, *value;
} fg_setting;

struct fg_options {
	fg_read_options read;
	fg_render_options render;
	fg_diff_options diff;
	fg_header_choice header;
	fg_notes notes;

	fg_strings texts;     /* What the structs above point to. */
	fg_setting *settings; /* All that was set, in order. */
	size_t setting_count, setting_capacity;
};

/* A view of `options`, or the defaults for NULL. There is nothing to free. */
fg_options fg_options_or_defaults(const fg_options *options);

/* A copy that shares nothing and has no note handler. The caller releases it even after a failure.
 */
fg_status fg_options_copy(const fg_options *options, fg_options **copy, fg_error *error);

#endif
