/* Reads the instructions at a sample in code that was made at run time. They show whether its frame
 * pointer is set, and they are in no file, so they must be read while the process lives. */
#ifndef FG_RECORD_PIPELINE_GENERATED_CODE_H
#define FG_RECORD_PIPELINE_GENERATED_CODE_H

#include "lib/native/process/records.h"

/* Start from {0}. For the thread that empties the rings. */
typedef struct fg_generated_code {
	uint64_t start, end; /* Around all such code, of all processes. */
} fg_generated_code;

/* Takes every record as it arrives, a mapping with its module. Sets a sample's `leaf_shape`. */
void fg_generated_code_notice(fg_generated_code *generated, fg_record *record);

#endif
