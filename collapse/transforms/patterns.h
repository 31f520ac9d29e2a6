/* The patterns that one flag was given. Each runs once for a name, however many inputs hold it. */
#ifndef FG_COLLAPSE_TRANSFORMS_PATTERNS_H
#define FG_COLLAPSE_TRANSFORMS_PATTERNS_H

#include "lib/base/pattern.h"
#include "lib/base/strings.h"
#include "lib/cli/values.h"

typedef struct fg_patterns {
	const char *flag;
	struct fg_flag_pattern *items;
	size_t count;
	fg_strings seen;
	uint32_t *answers; /* By name in `seen`: whether it matches, or its number in `renamed`. */
	size_t answer_capacity;
	fg_strings renamed; /* The names that replacing has made. */
} fg_patterns;

/* With `replacing`, each text is REGEX=TEXT. Free `patterns` even after a failure. */
fg_status fg_patterns_compile(fg_patterns *patterns, const char *flag, const fg_text_list *texts,
			      bool replacing, fg_error *error);
void fg_patterns_free(fg_patterns *patterns);

/* Sets `*found` if any pattern matches, and otherwise leaves it. */
fg_status fg_patterns_match(fg_patterns *patterns, fg_str name, bool *found, fg_error *error);

/* Applies each replacement in turn. A new name is fit for folded text, and lasts as long as
 * `patterns`. */
fg_status fg_patterns_replace(fg_patterns *patterns, fg_str *name, fg_error *error);

/* Ends a message about patterns that matched nothing, if a name would match but for its line. */
void fg_patterns_add_place_hint(fg_buffer *out, const fg_patterns *patterns);

void fg_patterns_note_unmatched(const fg_patterns *patterns, const fg_notes *notes);

#endif
