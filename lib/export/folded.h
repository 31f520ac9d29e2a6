/* Writing a profile as folded text, with one or two weights a line. */
#ifndef FG_EXPORT_FOLDED_H
#define FG_EXPORT_FOLDED_H

#include "lib/io/output.h"
#include "lib/profile/profile.h"

typedef enum fg_header_choice {
	FG_HEADER_IF_STATED, /* If the input said what its weights mean, or lacks some. */
	FG_HEADER_ALWAYS,
	FG_HEADER_NEVER,
} fg_header_choice;

/* Lines are sorted bytewise, and stacks that read the same are summed. A failed write is left for
 * fg_output_commit to report. */
fg_status fg_folded_write(const fg_profile *profile, fg_header_choice header, fg_output *output,
			  fg_error *error);

/* Whether `text` is any number of spaces and then "# ". A stack that starts so is written with one
 * more space, which the reader takes off, so that it is never a comment. */
bool fg_folded_resembles_comment(fg_str text);

/* Splits at the last run of blanks, after any final blanks. False if there is no such run. */
bool fg_folded_split_last_word(fg_str text, fg_str *rest, fg_str *word);

#endif
