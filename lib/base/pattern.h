/* Regular expressions, in Perl's syntax. The one home of PCRE2. */
#ifndef FG_BASE_PATTERN_H
#define FG_BASE_PATTERN_H

#include "lib/base/buffer.h"

typedef struct fg_pattern fg_pattern;

/* The caller frees `*pattern`, which is NULL on failure. */
fg_status fg_pattern_compile(fg_str text, fg_pattern **pattern, fg_error *error);
void fg_pattern_free(fg_pattern *pattern); /* Accepts NULL. */

/* Searches anywhere in `subject`. Fails, rather than hangs, on runaway backtracking, whether
 * in this search or spread over all those with this pattern. */
fg_status fg_pattern_search(fg_pattern *pattern, fg_str subject, bool *found, fg_error *error);

/* After a search that found a match. Group 0 is all of it, and a group that took no part is empty.
 */
size_t fg_pattern_group_length(const fg_pattern *pattern, size_t group);

/* After such a search of `subject`: the first group that took part, or else the whole match. */
fg_str fg_pattern_capture(const fg_pattern *pattern, fg_str subject);

/* In a replacement, $1 or ${12} is a group, $0 the match, $$ a dollar sign and \= an equals sign.
 * Fails if it names a group that the pattern lacks. */
fg_status fg_pattern_check_replacement(const fg_pattern *pattern, fg_str replacement,
				       fg_error *error);

/* Appends `subject` with every match replaced, as sed's s///g does. */
fg_status fg_pattern_replace(fg_pattern *pattern, fg_str subject, fg_str replacement,
			     fg_buffer *out, bool *found, fg_error *error);

#endif
