#include "record/memory_guard.h"

#include <signal.h>
#include <stddef.h>

static _Thread_local fg_memory_guard *running;
static struct sigaction usual_fault, usual_abort;

void fg_memory_guard_give_up(void)
{
	running->ran_short = true;
	siglongjmp(running->way_out, 1);
}

static void on_crash(int number, siginfo_t *cause, void *context)
{
	(void)context;
	if (running && (errno == ENOMEM || running->ran_short))
		fg_memory_guard_give_up();
	sigaction(number, number == SIGSEGV ? &usual_fault : &usual_abort, NULL);
	/* A fault repeats by itself. A signal that was sent does not. */
	if (cause->si_code <= 0)
		raise(number);
}

bool fg_memory_guard_run(fg_memory_guard *guard, void (*work)(void *), void *context)
{
	const struct sigaction catching = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO};
	volatile bool finished = false;

	sigaction(SIGSEGV, &catching, &usual_fault);
	sigaction(SIGABRT, &catching, &usual_abort);
	if (sigsetjmp(guard->way_out, 1) == 0) {
		running = guard;
		work(context);
		finished = true;
	}
	running = NULL;
	sigaction(SIGSEGV, &usual_fault, NULL);
	sigaction(SIGABRT, &usual_abort, NULL);
	return finished;
}
