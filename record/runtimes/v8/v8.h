/* V8, as Node builds it: with whole pointers, and with the v8dbg_ constants.
 *
 * Its frames lie on the machine's stack and keep frame pointers. Optimised code is named by its
 * address, which also gives the functions that were inlined. Other frames are named by the function
 * that they hold, which the collector moves. So that one pointer is followed while the thread
 * stands still, and all else is read afterwards. */
#ifndef FG_RECORD_RUNTIMES_V8_V8_H
#define FG_RECORD_RUNTIMES_V8_V8_H

#include "record/runtimes/common/runtime.h"

extern const fg_runtime fg_runtime_v8;

#endif
