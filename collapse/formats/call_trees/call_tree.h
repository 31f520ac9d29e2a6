/* Turns the rows of an indented call tree into stacks with self weights. */
#ifndef FG_COLLAPSE_FORMATS_CALL_TREES_CALL_TREE_H
#define FG_COLLAPSE_FORMATS_CALL_TREES_CALL_TREE_H

#include "collapse/builder.h"

/* It has a self weight, a total with its callees', or both. */
typedef struct fg_tree_row {
	size_t indent; /* Only the order of indents matters. */
	fg_location location;
	fg_weight self, total;
	bool has_self;
	double rounding; /* How far the two together may be off. */
	bool idle;	 /* Its self weight is left out. */
} fg_tree_row;

typedef struct fg_call_tree {
	fg_builder *builder;
	struct fg_open_row *path;
	size_t depth, capacity;
	fg_buffer name;
	fg_weight idle, unlisted;
	bool qualify;	 /* Names become module`function. */
	bool keep_zeros; /* A row without weight is still a stack. */
} fg_call_tree;

/* Half-mangled Rust names are tidied. */
fg_status fg_call_tree_add(fg_call_tree *tree, const fg_tree_row *row, fg_error *error);

/* Unless `status` is a failure, which is passed on, settles the last rows. Frees the tree. */
fg_status fg_call_tree_finish(fg_call_tree *tree, fg_status status, fg_error *error);

#endif
