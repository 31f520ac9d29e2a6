/* Reads a large file on several threads. The first reader goes through the file in order, while
 * each further thread reads a later part into a profile of its own, on the guess that nothing
 * before that part changes its meaning. When the first reader comes to a part, it takes over the
 * result if the guess has held, and otherwise reads the part itself. So errors, cuts and
 * fg-record's comments are only ever handled by the first reader, and even the numbers of the
 * nodes are those that one thread gives. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_PARTS_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_PARTS_H

#include "collapse/formats/perf_script/reader.h"

/* Reads on to the end of the last part. The caller reads the rest, which is all of it if threads
 * cannot help. `first` must have seen a sample, since the first event is the one to count. */
fg_status fg_perf_read_parts(fg_perf_reader *first, fg_error *error);

#endif
