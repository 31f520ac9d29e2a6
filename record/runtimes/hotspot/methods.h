/* From a Method to its name, its file and its lines. */
#ifndef FG_RECORD_RUNTIMES_HOTSPOT_METHODS_H
#define FG_RECORD_RUNTIMES_HOTSPOT_METHODS_H

#include "record/runtimes/hotspot/structs.h"

/* The frame that runs bytecode number `index`. If `bytecode` is not 0, it is the address of that
 * instead. The name is NULL if the method cannot be read. */
fg_runtime_frame fg_jvm_frame_of(fg_inspection *in, uint64_t method, uint32_t index,
				 uint64_t bytecode);

#endif
