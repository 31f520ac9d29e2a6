/* Reading profiles from files, for every tool that takes them. */
#ifndef FG_COLLAPSE_LOAD_H
#define FG_COLLAPSE_LOAD_H

#include "collapse/read_options.h"
#include "lib/cli/options.h"
#include "lib/io/input.h"
#include "lib/profile/profile.h"

/* Reads each path ("-", or no path at all, is standard input) and sums them. Notes and progress
 * go to `console`, and a tool that will read a pipe is set to let the first Ctrl-C pass.
 * The profile has at least one stack, and the caller frees it. On failure it is NULL. */
fg_status fg_load_files(const char *const *paths, size_t count, const fg_read_options *options,
			fg_console *console, fg_profile **profile, fg_error *error);

/* Sees an input before the readers do. If it takes the input for itself, it sets `*claimed`. */
typedef fg_status fg_input_claim(void *context, fg_input *input, bool *claimed, fg_error *error);

/* The same for one file. If `claim` takes it, `*profile` is NULL. */
fg_status fg_load_unless_claimed(const char *path, const fg_read_options *options,
				 fg_console *console, fg_input_claim *claim, void *context,
				 fg_profile **profile, fg_error *error);

/* Adds the files that a tool's operands stand for. */
fg_status fg_load_list_inputs(const fg_arguments *arguments, fg_text_list *inputs, fg_error *error);

/* A pipe does not tell which file it comes from. So if an input is a pipe, this refuses an output
 * that holds a profile, unless that is what the same command would have left there. `format` names
 * the reader of what is to be written, and is NULL for a picture or a table. */
fg_status fg_load_check_pipes(const fg_text_list *inputs, const char *output, const char *format,
			      fg_error *error);

/* What messages call the file at `path`. */
const char *fg_load_name_of(const char *path);

#endif
