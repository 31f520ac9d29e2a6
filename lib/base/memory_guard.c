#include "lib/base/memory_guard.h"

#include <stddef.h>

/* Neither libdw's handler nor a signal's takes a context. */
static _Thread_local fg_memory_guard *running;

void fg_memory_guard_give_up(void)
{
	running->ran_short = true;
	siglongjmp(running->way_out, 1);
}

void fg_memory_guard_give_up_if_short(void)
{
	if (running && (errno == ENOMEM || running->ran_short))
		fg_memory_guard_give_up();
}

bool fg_memory_guard_run(fg_memory_guard *guard, void (*work)(void *), void *context)
{
	volatile bool finished = false;

	if (sigsetjmp(guard->way_out, 0) == 0) {
		running = guard;
		errno = 0;
		work(context);
		fg_memory_guard_look(guard);
		finished = true;
	}
	running = NULL;
	return finished;
}
