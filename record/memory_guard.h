/* Keeps a lack of memory inside libdw and libelf from passing unnoticed, or ending the recorder.
 *
 * They report some failed allocations as missing data, and go on from others with a null pointer.
 * All that shows of either is errno. */
#ifndef FG_RECORD_MEMORY_GUARD_H
#define FG_RECORD_MEMORY_GUARD_H

#include <errno.h>
#include <setjmp.h>
#include <stdbool.h>

/* Start from {0}. */
typedef struct fg_memory_guard {
	volatile bool ran_short;
	sigjmp_buf way_out;
} fg_memory_guard;

/* Calls `work`, on one thread at a time. False if that crashed or gave up after memory ran short:
 * what it was reading must then be left alone. Any other crash takes its course. */
bool fg_memory_guard_run(fg_memory_guard *guard, void (*work)(void *), void *context);

/* For `work`, after each step that used those libraries. */
static inline void fg_memory_guard_look(fg_memory_guard *guard)
{
	if (errno == ENOMEM)
		guard->ran_short = true;
}

/* Likewise: leaves the work at once. */
__attribute__((noreturn)) void fg_memory_guard_give_up(void);

#endif
