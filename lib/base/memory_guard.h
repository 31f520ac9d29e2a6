/* Keeps a lack of memory inside libdw and libelf from passing unnoticed, or ending the process.
 *
 * They report some failed allocations as missing data, and go on from others with a null pointer.
 * All that shows of either is errno. lib/cli/crash_guard.h turns the second kind into giving up. */
#ifndef FG_BASE_MEMORY_GUARD_H
#define FG_BASE_MEMORY_GUARD_H

#include <errno.h>
#include <setjmp.h>
#include <stdbool.h>

/* Start from {0}. */
typedef struct fg_memory_guard {
	volatile bool ran_short;
	sigjmp_buf way_out;
} fg_memory_guard;

/* Calls `work`. False if that gave up. Once memory has run short, what it was reading must be left
 * alone, since libdw cannot always free what it has half built. It makes no system call. */
bool fg_memory_guard_run(fg_memory_guard *guard, void (*work)(void *), void *context);

/* For `work`, after each step that used those libraries. */
static inline void fg_memory_guard_look(fg_memory_guard *guard)
{
	if (errno == ENOMEM)
		guard->ran_short = true;
}

/* Likewise: leaves the work at once. */
__attribute__((noreturn)) void fg_memory_guard_give_up(void);

/* Does so if this thread is in guarded work, and memory has run short. Safe in a signal handler. */
void fg_memory_guard_give_up_if_short(void);

#endif
