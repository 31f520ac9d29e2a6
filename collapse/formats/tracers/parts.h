/* Reads a large listing on several threads. Each further thread tallies a later part, which starts
 * after an empty line. The first reader takes over a part's result if no stack is open at either
 * end and nothing in it was wrong, and otherwise reads the part itself. So notes and errors are
 * those of one thread. */
#ifndef FG_COLLAPSE_FORMATS_TRACERS_PARTS_H
#define FG_COLLAPSE_FORMATS_TRACERS_PARTS_H

#include "collapse/formats/tracers/tally.h"

/* Keeps all its state in the tally, and looks no further ahead than the next line. */
typedef fg_status fg_stack_counts_line_reader(fg_stack_counts *tally, fg_str line, fg_error *error);

/* Gives `read_line` the rest of the input. */
fg_status fg_stack_counts_read_all(fg_stack_counts *tally, fg_stack_counts_line_reader *read_line,
				   fg_error *error);

#endif
