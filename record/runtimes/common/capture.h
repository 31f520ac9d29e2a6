/* What a runtime's memory showed of one sample: its frames, and where they belong among the native
 * ones. Its texts last as long as the recording. */
#ifndef FG_RECORD_RUNTIMES_COMMON_CAPTURE_H
#define FG_RECORD_RUNTIMES_COMMON_CAPTURE_H

#include "lib/native/process/records.h"

typedef struct fg_runtime_frame {
	const char *name; /* NULL if the frame is there, but unknown. */
	const char *file;
	uint32_t line; /* The one that ran, or 0. */
	char tier;     /* V8's mark for how it was compiled, or 0. */
	bool is_inlined;
} fg_runtime_frame;

/* In place of a group's pc: whichever generated or built-in code owns that frame pointer. */
#define FG_ANY_CODE 1

/* The runtime's frames that one native frame stands for, leaf first. */
typedef struct fg_frame_group {
	uint64_t pc; /* As in fg_generated_rule. 0 for an interpreter that is written in C. */
	/* With a pc it is the stack pointer, with FG_ANY_CODE the frame pointer, and without a pc
	 * any address in the frame. It may be 0. */
	uint64_t address;
	uint64_t object; /* Only in what was pinned: the runtime's object for the frame. */
	uint32_t first, count;
	bool is_stub; /* Its one frame is the runtime's own code. */
} fg_frame_group;

/* Start from {0}. */
typedef struct fg_capture {
	const struct fg_runtime *runtime;
	const struct fg_module *module; /* The binary that holds it. */
	/* An address in the C function that runs the groups without a pc, and one in its cold part.
	 */
	uint64_t evaluator[2];
	const char *thread_name; /* Or NULL. */
	bool is_unknown;	 /* The groups without a pc could not be read. */
	bool failed;		 /* Memory ran out. */

	fg_runtime_frame *frames;
	fg_frame_group *groups; /* Leaf first. A copy has those with a pc in its order. */
	fg_generated_rule *rules;
	size_t frame_count, group_count, rule_count;
	size_t frame_capacity, group_capacity, rule_capacity;
} fg_capture;

void fg_capture_begin(fg_capture *capture, const struct fg_runtime *runtime);
void fg_capture_add_frame(fg_capture *capture, fg_runtime_frame frame);

/* Makes a group of the frames that were added since the last one. */
void fg_capture_end_group(fg_capture *capture, fg_frame_group group);
void fg_capture_add_rule(fg_capture *capture, fg_generated_rule rule);

/* One block of `*size` bytes for free(), or NULL if memory ran out. */
fg_capture *fg_capture_copy(const fg_capture *capture, size_t *size);

/* In a copy, the group of the generated code at `pc` that has this address or none; or NULL. */
const fg_frame_group *fg_capture_find(const fg_capture *capture, uint64_t pc, uint64_t address);
void fg_capture_free(fg_capture *capture);

#endif
