/* The flags that change a profile after it is read. */
#ifndef FG_COLLAPSE_TRANSFORMS_OPTIONS_H
#define FG_COLLAPSE_TRANSFORMS_OPTIONS_H

#include "lib/cli/values.h"

/* {0} changes nothing. */
typedef struct fg_transform_options {
	fg_text_list skip_after;
	bool stable_names;
} fg_transform_options;

extern const fg_option fg_transform_option_table[];

/* Whether the readers must fill the timeline. */
bool fg_transform_options_need_times(const fg_transform_options *options);

void fg_transform_options_free(fg_transform_options *options);

#endif
