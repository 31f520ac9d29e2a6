/* Tracers' and debuggers' listings of stacks have no fixed start, so their probes search. */
#ifndef FG_COLLAPSE_FORMATS_LISTING_H
#define FG_COLLAPSE_FORMATS_LISTING_H

#include "collapse/reader.h"

/* As fg_head_next_line, but empties the head at a folded stack or a sample of perf script. Below
 * those, what looks like a listing is a stray line or an odd name. */
bool fg_listing_probe_line(fg_head *head, fg_str *line);

#endif
