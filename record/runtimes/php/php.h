/* PHP without threads. Its frames lie on the heap, in a list that starts at a global. */
#ifndef FG_RECORD_RUNTIMES_PHP_PHP_H
#define FG_RECORD_RUNTIMES_PHP_PHP_H

#include "record/runtimes/common/runtime.h"

extern const fg_runtime fg_runtime_php;

#endif
