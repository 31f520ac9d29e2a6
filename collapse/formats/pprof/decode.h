/* From an encoded profile.proto to a profile. The text forms are encoded first, and come here. */
#ifndef FG_COLLAPSE_FORMATS_PPROF_DECODE_H
#define FG_COLLAPSE_FORMATS_PPROF_DECODE_H

#include "collapse/reader.h"

/* As a reader's `read`, but from `bytes`. */
fg_status fg_pprof_decode(fg_reading *reading, fg_str bytes, fg_profile **profile, fg_error *error);

#endif
