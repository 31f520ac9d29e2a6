/* The `dso=` field of the `# fg:` comment, which carries modules and kinds through folded text.
 *
 * A frame's origin is its kind and its module. The field lists the origins of each name. If a name
 * has several, it also lists those that the name has under each caller, and if that still leaves a
 * choice, the choices of each line. Names and lines are known by their hashes, so the field stays
 * true when lines are dropped, moved or edited. It has no letters, so grep and sed pass over it.
 * docs/formats/folded.md gives the layout. */
#ifndef FG_EXPORT_FOLDED_MODULES_H
#define FG_EXPORT_FOLDED_MODULES_H

#include "lib/profile/transform.h"

#define FG_FOLDED_MODULES_KEY "dso"

/* What one or more fields say. Start from {0}. */
typedef struct fg_folded_modules {
	size_t field_count;
	fg_weight totals[FG_MOST_COLUMNS]; /* Of the stacks that the fields were written for. */
	fg_strings origins;		   /* A kind in one byte, then a module. */
	uint64_t *entries; /* A name's key in the high half, an origin in the low. */
	size_t entry_count, entry_capacity;
	struct fg_line_choices *lines;
	size_t line_count, line_capacity;
	fg_strings choices;
} fg_folded_modules;

/* Appends a space and the field, unless the names say everything. */
void fg_folded_modules_write(fg_buffer *out, const fg_profile *profile);

/* Adds the value of a field. One that is damaged gives FG_BAD_INPUT, and adds nothing. `*detail`
 * becomes that of the profile that the field was written for. */
fg_status fg_folded_modules_parse(fg_folded_modules *modules, fg_str value, fg_detail *detail,
				  fg_error *error);

/* Whether `text`, a profile read from folded text, can be all or part of what a single field was
 * written for. */
bool fg_folded_modules_cover(const fg_folded_modules *modules, const fg_profile *text);

/* Adds the stacks of `text` to `into`, with their origins. What the fields leave open is unknown.
 */
fg_status fg_folded_modules_apply(fg_folded_modules *modules, const fg_profile *text,
				  fg_profile *into, fg_error *error);

/* Leaves `modules` empty, and ready for use. */
void fg_folded_modules_free(fg_folded_modules *modules);

#endif
