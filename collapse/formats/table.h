/* The formats that can be read. */
#ifndef FG_COLLAPSE_FORMATS_TABLE_H
#define FG_COLLAPSE_FORMATS_TABLE_H

#include "collapse/reader.h"

extern const fg_reader fg_reader_picture, fg_reader_perf_script, fg_reader_folded;

/* In the order in which they are asked, ending with NULL. */
extern const fg_reader *const fg_readers[];

fg_status fg_reader_named(const char *name, const fg_reader **reader, fg_error *error);

#endif
