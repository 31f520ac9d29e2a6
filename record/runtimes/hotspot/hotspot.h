/* HotSpot, the JVM of OpenJDK.
 *
 * Its frames lie on the machine's stack, and its code and methods stay in place long after they
 * have run. So the sample's copy of the stack is enough, and no thread is stopped. Compiled code
 * keeps no frame pointer: the capture also has the rules to unwind it. */
#ifndef FG_RECORD_RUNTIMES_HOTSPOT_HOTSPOT_H
#define FG_RECORD_RUNTIMES_HOTSPOT_HOTSPOT_H

#include "record/runtimes/common/runtime.h"

extern const fg_runtime fg_runtime_hotspot;

#endif
