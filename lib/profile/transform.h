/* Making one profile from another. A rule runs once per frame, never once per sample. */
#ifndef FG_PROFILE_TRANSFORM_H
#define FG_PROFILE_TRANSFORM_H

#include "lib/profile/profile.h"

/* Changes `*frame`. A new name may live in `scratch`, which starts empty. */
typedef void fg_frame_rule(const void *context, fg_frame_text *frame, fg_buffer *scratch);

/* Adds the self weights and the samples of `node` to those of `copy` in `into`. */
fg_status fg_profile_add_from(fg_profile *into, uint32_t copy, size_t first_column,
			      const fg_profile *from, size_t node, fg_error *error);

/* Adds the stacks of `from` to `into`, each frame changed by `rule` unless that is NULL. The
 * columns of `from` go to `first_column` and onward. Measures are left to the caller. A
 * profile with a timeline must go to column 0. */
fg_status fg_profile_merge(fg_profile *into, size_t first_column, const fg_profile *from,
			   fg_frame_rule *rule, const void *context, fg_error *error);

/* The same, and fills `nodes` with the number that each node of `from` has in `into`. */
fg_status fg_profile_merge_nodes(fg_profile *into, size_t first_column, const fg_profile *from,
				 fg_frame_rule *rule, const void *context, uint32_t *nodes,
				 fg_error *error);

/* A profile with the measures of `from` and no stacks, or NULL if memory ran out. */
fg_profile *fg_profile_new_like(const fg_profile *from);

/* Each of these makes a new profile, which the caller frees. On failure `*made` is NULL.
 * Reversing and nesting keep the frames' numbers. `root_rule` is for a first frame that has
 * callees. */
fg_status fg_profile_rewrite(const fg_profile *from, fg_frame_rule *root_rule, fg_frame_rule *rule,
			     const void *context, fg_profile **made, fg_error *error);
fg_status fg_profile_reverse(const fg_profile *from, fg_profile **made, fg_error *error);

/* The same, with each frame replaced by the one at its number in `frames`. */
fg_status fg_profile_replace_frames(const fg_profile *from, const fg_frame_text *frames,
				    fg_profile **made, fg_error *error);

/* The same for a comparison, with one list of frames for each side. */
fg_status fg_profile_replace_sides(const fg_profile *pair, fg_frame_text *const frames[2],
				   fg_profile **made, fg_error *error);

/* What becomes of a node. The bits combine, and 0 keeps it. */
enum {
	FG_PRUNE_STACK = 1,   /* The stack that ends here is left out. */
	FG_PRUNE_FRAME = 2,   /* Its callees and its weight go to its caller. */
	FG_PRUNE_CALLERS = 4, /* Stacks through it start here. */
};

/* `fates` is by node. Only the nodes and frames that a remaining stack needs are copied, so the
 * result may be a bare root. A stack that loses every frame becomes [unknown]. */
fg_status fg_profile_prune(const fg_profile *from, const uint8_t *fates, fg_profile **made,
			   fg_error *error);

/* A node's fate, from whether its frame is marked and from its caller's fate. */
typedef uint8_t fg_fate_rule(bool marked, uint8_t caller);

/* Starts each stack at its innermost marked frame. One that has none shares the root's fate. */
fg_fate_rule fg_fate_start_at;

/* Prunes by a rule. `marks` is by frame. */
fg_status fg_profile_prune_marked(const fg_profile *from, const bool *marks, fg_fate_rule *rule,
				  uint8_t root_fate, fg_profile **made, fg_error *error);

/* Starts each stack at its innermost frame that is marked in `is_base`. A stack that has none stays
 * as it is with `keep_others`, and is otherwise left out. */
static inline fg_status fg_profile_rebase(const fg_profile *from, const bool *is_base,
					  bool keep_others, fg_profile **made, fg_error *error)
{
	return fg_profile_prune_marked(from, is_base, fg_fate_start_at,
				       keep_others ? 0 : FG_PRUNE_STACK, made, error);
}

/* Puts every stack under `root`. */
fg_status fg_profile_nest(const fg_profile *from, const fg_frame_text *root, fg_profile **made,
			  fg_error *error);

/* Multiplies a column in place. After a failure the column is unusable. */
fg_status fg_profile_scale(fg_profile *profile, size_t column, long double factor, fg_error *error);

/* Makes a name fit for folded text: `;` becomes `:`, and a line break a space. */
void fg_frame_clean_name(fg_buffer *name);

/* A rule that keeps only what folded text would: the name, and the kind if it is suffixed. */
fg_frame_rule fg_frame_as_folded;

/* The same, but it keeps the source file and line. */
fg_frame_rule fg_frame_without_module;

/* What a profile's frames tell. Where there are modules, the kinds follow from them. */
typedef enum fg_detail {
	FG_DETAIL_NAMES, /* With their suffixes. */
	FG_DETAIL_KINDS,
	FG_DETAIL_MODULES,
} fg_detail;

fg_detail fg_profile_detail(const fg_profile *profile);

/* Replaces `*profile` with one of FG_DETAIL_NAMES, or with NULL on failure. */
fg_status fg_profile_drop_detail(fg_profile **profile, fg_error *error);

#endif
