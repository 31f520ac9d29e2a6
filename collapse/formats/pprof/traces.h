/* The text of `go tool pprof -traces`. */
#ifndef FG_COLLAPSE_FORMATS_PPROF_TRACES_H
#define FG_COLLAPSE_FORMATS_PPROF_TRACES_H

#include "collapse/reader.h"

bool fg_pprof_is_traces(fg_head head);
fg_status fg_pprof_read_traces(fg_reading *reading, fg_profile **profile, fg_error *error);

#endif
