/* The part of lib/base/memory_guard.h that only a tool may set up, since it takes over signals. */
#ifndef FG_CLI_CRASH_GUARD_H
#define FG_CLI_CRASH_GUARD_H

/* From now on, guarded work that crashes after memory ran short gives up. Any other crash takes its
 * course. Call it once. */
void fg_crash_guard_start(void);

#endif
