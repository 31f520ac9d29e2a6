/* The file of --nameattr: a line for each function, with tab-separated NAME=VALUE pairs. */
#ifndef FG_RENDER_FIGURE_ATTRIBUTES_H
#define FG_RENDER_FIGURE_ATTRIBUTES_H

#include "lib/profile/profile.h"

typedef struct fg_attribute {
	uint32_t function, name, value; /* In `strings`. */
} fg_attribute;

typedef struct fg_attributes {
	fg_strings strings;
	fg_attribute *items; /* By function; no name is there twice for one function. */
	size_t count, capacity;
} fg_attributes;

/* With `inert`, styles, event handlers and script links are left out. `attributes` starts as {0},
 * and must be freed even after a failure. */
fg_status fg_attributes_read(fg_attributes *attributes, const char *path, bool inert,
			     fg_error *error);

/* Points `*first` at the function's attributes and returns how many it has. */
size_t fg_attributes_find(const fg_attributes *attributes, fg_str function,
			  const fg_attribute **first);

void fg_attributes_free(fg_attributes *attributes);

#endif
