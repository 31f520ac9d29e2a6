#include "lib/cli/crash_guard.h"

#include <signal.h>
#include <stddef.h>

#include "lib/base/memory_guard.h"

static struct sigaction usual_fault, usual_abort;

static void on_crash(int number, siginfo_t *cause, void *context)
{
	(void)context;
	fg_memory_guard_give_up_if_short();
	sigaction(number, number == SIGSEGV ? &usual_fault : &usual_abort, NULL);
	/* A fault repeats by itself. A signal that was sent does not. */
	if (cause->si_code <= 0)
		raise(number);
}

void fg_crash_guard_start(void)
{
	/* Giving up does not restore the mask, so the signal must not be added to it. */
	const struct sigaction catching = {.sa_sigaction = on_crash,
					   .sa_flags = SA_SIGINFO | SA_NODEFER};

	sigaction(SIGSEGV, &catching, &usual_fault);
	sigaction(SIGABRT, &catching, &usual_abort);
}
