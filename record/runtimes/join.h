/* Weaves a runtime's frames into a sample's native stack, between unwinding and naming.
 *
 * An interpreter's frames take the place of the C function that runs them, and a method's that of
 * its generated code. Unless all is to be shown, the stack is then folded (fold.h). */
#ifndef FG_RECORD_RUNTIMES_JOIN_H
#define FG_RECORD_RUNTIMES_JOIN_H

#include "lib/native/resolver.h"
#include "record/runtimes/fold.h"

/* Readers take a module that starts so for generated code, and call it [jit]. */
#define FG_MODULE_RUNTIME "[JIT]"

/* Set the first field, and the rest to zero. For the writing thread. */
typedef struct fg_join {
	bool shows_all;

	/* Of the last stack. */
	bool has_frames, has_unknown; /* Of the runtime's. */
	bool marks_gap;		      /* It is truncated, and a frame in its midst says so. */

	fg_joined_frame *frames;
	size_t count, capacity;
	bool failed;
	fg_strings names;
	fg_buffer text;
} fg_join;

/* Does what fg_resolver_name does, with the sample's capture if it has one. A stack that
 * lacks only frames which would be left out becomes whole. */
bool fg_join_name(fg_join *join, fg_resolver *resolver, const fg_record *record);
void fg_join_free(fg_join *join);

#endif
