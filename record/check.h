/* fg-record --check: what this machine allows, found by trying, and how to allow the rest. */
#ifndef FG_RECORD_CHECK_H
#define FG_RECORD_CHECK_H

#include "lib/base/buffer.h"

/* Adds a line for each finding to `out`. Returns whether recording works. Forks. */
bool fg_check_machine(fg_buffer *out);

#endif
