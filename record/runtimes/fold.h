/* Leaves out of a joined stack what only the runtime's authors would look for.
 *
 * Its functions above and between the language's go. Below the innermost, its time counts as that
 * function's own, except for a built-in function that was called, and for the garbage collector.
 * Each of those keeps one frame. The frames of other libraries stay. */
#ifndef FG_RECORD_RUNTIMES_FOLD_H
#define FG_RECORD_RUNTIMES_FOLD_H

#include "lib/native/unwind/frame.h"
#include "record/runtimes/common/runtime.h"

typedef enum fg_frame_role {
	FG_ROLE_LANGUAGE, /* A frame of the user's language, known or not. */
	FG_ROLE_EVALUATOR,
	FG_ROLE_RUNTIME,
	FG_ROLE_FOREIGN,
	FG_ROLE_GAP, /* Native frames are missing here. */
} fg_frame_role;

/* It has a frame of one kind or the other, unless it is a gap. */
typedef struct fg_joined_frame {
	fg_frame_role role;
	const fg_native_frame *native;
	const fg_runtime_frame *frame;
} fg_joined_frame;

static inline fg_str fg_file_of_frame(const fg_native_frame *frame)
{
	return frame->module ? fg_str_basename(fg_str_of(fg_module_path(frame->module)))
			     : FG_STR("");
}

/* The frames are leaf first. Returns how many are left. A stack without the language stays whole.
 */
size_t fg_fold(const fg_runtime *runtime, fg_joined_frame *frames, size_t count);

#endif
