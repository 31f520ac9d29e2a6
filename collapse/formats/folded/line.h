/* One line of folded text, and how to tell such lines from others that end in a number. */
#ifndef FG_COLLAPSE_FORMATS_FOLDED_LINE_H
#define FG_COLLAPSE_FORMATS_FOLDED_LINE_H

#include "collapse/reader.h"

/* Whether the line is blank or a comment. */
bool fg_folded_is_remark(fg_str line);

/* Takes a final number off `*text`, with the blanks around it. If there is none, leaves it. */
fg_weight_syntax fg_folded_take_count(fg_str *text, fg_weight *count);

/* Whether the line is beyond doubt a stack of several frames with its count. */
bool fg_folded_is_stack(fg_str line);

/* Whether fg itself wrote the head as folded text, whatever its names resemble. */
bool fg_folded_is_ours(fg_head head);

bool fg_folded_probe(fg_head head);

/* Notes stacks that are more likely sentences, such as a profiler's own messages. Under
 * --strict they are an error. */
fg_status fg_folded_check_prose(const fg_reading *reading, const fg_profile *profile,
				fg_error *error);

#endif
