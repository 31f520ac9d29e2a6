/* Writing a comparison in one format. */
#ifndef FG_DIFF_PUBLISH_H
#define FG_DIFF_PUBLISH_H

#include "diff/comparison.h"
#include "lib/profile/folded_writer.h"

/* The first seven are in the order of fg-render's formats. */
typedef enum fg_diff_format {
	FG_DIFF_SVG,
	FG_DIFF_PNG,
	FG_DIFF_HTML,
	FG_DIFF_TEXT,
	FG_DIFF_CSV,
	FG_DIFF_JSON,
	FG_DIFF_MARKDOWN,
	FG_DIFF_FOLDED,
	FG_DIFF_JUNIT,
	FG_DIFF_UNSET,
} fg_diff_format;

/* How a file of each format starts, as lib/io/overwrite.h has it. */
extern const char *const fg_diff_signatures[FG_DIFF_UNSET];

typedef struct fg_publisher {
	const fg_profile *pair;
	const fg_comparison *comparison; /* Not needed for folded text. */
	fg_header_choice header;
	size_t top;
	/* Draws the pair. With `only_change`, widths show the change whatever --view says. */
	fg_status (*draw)(void *context, fg_diff_format format, bool only_change, fg_output *output,
			  fg_error *error);
	void *context;
} fg_publisher;

fg_status fg_publish(const fg_publisher *publisher, fg_diff_format format, fg_output *output,
		     fg_error *error);

#endif
