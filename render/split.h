/* --split: a graph and a pprof file for each region. */
#ifndef FG_RENDER_SPLIT_H
#define FG_RENDER_SPLIT_H

#include "render/render.h"

/* `folder` must exist. Nothing is written if a name is taken by one of the `inputs`, or by any file
 * that is not from an earlier split. */
fg_status fg_render_split(const fg_profile *profile, const fg_render_options *options,
			  fg_format format, const char *folder, const fg_text_list *inputs,
			  const fg_notes *notes, fg_error *error);

#endif
