/* The three formats of CPython's tables from instructions to source lines. */
#ifndef FG_RECORD_RUNTIMES_PYTHON_LINES_H
#define FG_RECORD_RUNTIMES_PYTHON_LINES_H

#include <stdint.h>

#include "lib/base/str.h"

/* The line of the instruction that is `offset` bytes into the code, or 0 if it has none. */
uint32_t fg_python_line_at(unsigned minor_version, fg_str table, uint32_t first_line,
			   uint64_t offset);

#endif
