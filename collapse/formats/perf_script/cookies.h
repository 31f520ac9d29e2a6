/* Deferred call chains as `perf script` prints them. A sample ends with the frame
 * `COOKIE (cookie)` if its chain never came, or under --no-merge-callchains. The chain then has
 * the first line `COMM TID TIME: DEFERRED CALLCHAIN [cookie: COOKIE]`. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_COOKIES_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_COOKIES_H

#include <stdint.h>

#include "collapse/formats/perf_script/header.h"

/* Whether the frame's line stands for a deferred chain. */
bool fg_perf_cookie_of_frame(fg_str line, uint64_t *cookie);

/* Whether the line opens a deferred chain. Then `*header` has the fields before the cookie. */
bool fg_perf_cookie_of_header(fg_str line, fg_perf_header *header, uint64_t *cookie);

#endif
