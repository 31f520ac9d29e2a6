/* CPython. Its frames lie on the heap, in a list that starts at the thread's state. */
#ifndef FG_RECORD_RUNTIMES_PYTHON_PYTHON_H
#define FG_RECORD_RUNTIMES_PYTHON_PYTHON_H

#include "record/runtimes/common/runtime.h"

extern const fg_runtime fg_runtime_python;

#endif
