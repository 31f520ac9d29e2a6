/* The runs that the user has as files: profiles, kept runs and the harnesses' results. */
#ifndef FG_DIFF_INPUTS_H
#define FG_DIFF_INPUTS_H

#include "collapse/read_options.h"
#include "diff/evidence.h"
#include "lib/cli/console.h"

/* Adds the files of both sides. `read` must ask for no transforms. */
fg_status fg_inputs_gather(fg_evidence *evidence, const fg_text_list files[2],
			   const fg_read_options *read, fg_console *console, fg_error *error);

/* Adds the two stretches of one recording that the options name. */
fg_status fg_inputs_gather_stretches(fg_evidence *evidence, const char *path,
				     const fg_read_options *read, fg_console *console,
				     fg_error *error);

#endif
