/* What fg-collapse writes: folded text, or a file for another tool. */
#ifndef FG_COLLAPSE_WRITE_H
#define FG_COLLAPSE_WRITE_H

#include "lib/cli/options.h"
#include "lib/export/folded.h"

typedef enum fg_write_format {
	FG_WRITE_UNCHOSEN,
	FG_WRITE_FOLDED,
	FG_WRITE_PPROF,
	FG_WRITE_SPEEDSCOPE,
} fg_write_format;

/* {0} is the default. */
typedef struct fg_write_options {
	fg_write_format format;
	fg_header_choice header;
} fg_write_options;

/* --format. The target is an fg_write_options. */
extern const fg_option fg_write_option_table[];

/* Without --format, chooses by the extension of `path`, which is NULL for standard output. Refuses
 * binary data for a terminal. */
fg_status fg_write_options_settle(fg_write_options *options, const char *path, fg_error *error);

fg_status fg_write_profile(const fg_profile *profile, const fg_write_options *options,
			   const fg_notes *notes, fg_output *output, fg_error *error);

#endif
