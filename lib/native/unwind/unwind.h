/* From a sample's registers and stack copy to its user frames.
 *
 * Each step up the stack uses the call frame information of the frame's site. Where there is
 * none, without_cfi.c steps only if the code shows that this is safe. A stack is never completed
 * by a guess: it ends early, with the reason as an fg_stack_end. */
#ifndef FG_NATIVE_UNWIND_UNWIND_H
#define FG_NATIVE_UNWIND_UNWIND_H

#include "lib/native/process/records.h"
#include "lib/native/unwind/frame.h"

typedef enum fg_stack_end {
	FG_STACK_WHOLE,
	FG_STACK_TOO_DEEP,     /* It goes on beyond the most that the kernel copies. */
	FG_STACK_MISSING_PAGE, /* The copy stopped early, or the rest is on another stack. */
	FG_STACK_NO_RULE,      /* Nothing trustworthy leads on from the last frame. */
	FG_STACK_NO_REGISTER,  /* The step needs a register that a blocked thread does not show. */
	FG_STACK_UNSEEN,       /* Of a wait whose stack was missed. */
	FG_STACK_END_COUNT,
} fg_stack_end;

/* Start from {0}, and use it again for the next sample. */
typedef struct fg_user_stack {
	fg_native_frame *frames; /* Leaf first. None if the thread has no user side. */
	size_t count, capacity;
	fg_stack_end end;
} fg_user_stack;

/* Without `arch` or registers, takes the kernel's walk of the frame pointers. False if memory ran
 * out. */
bool fg_unwind(const fg_arch *arch, const fg_address_space *space, const fg_perf_sample *sample,
	       fg_user_stack *stack);
void fg_user_stack_free(fg_user_stack *stack);

#endif
