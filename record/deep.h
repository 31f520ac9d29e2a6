/* Recovers the part of a stack that lies beyond the kernel's copy, from the living process. */
#ifndef FG_RECORD_DEEP_H
#define FG_RECORD_DEEP_H

#include "lib/cli/values.h"
#include "lib/native/unwind.h"

typedef struct fg_deep_options {
	bool off;
} fg_deep_options;

extern const fg_option fg_deep_option_table[];

/* Start from {options}. */
typedef struct fg_deep {
	const fg_deep_options *options;
} fg_deep;

/* How many bytes in a ring of samples wake its reader. */
size_t fg_deep_watermark(const fg_deep_options *options, size_t ring_size);

/* For the thread that empties the rings: every record as it arrives. A sample's stack may be
 * replaced by a longer one, which lasts until the next call. */
void fg_deep_extend(fg_deep *deep, fg_record *record);

/* For the writing thread: how the sample's stack came out. */
void fg_deep_learn(fg_deep *deep, const fg_record *record, const fg_user_stack *stack);

void fg_deep_tell(const fg_deep *deep, const fg_notes *notes);
void fg_deep_free(fg_deep *deep);

#endif
