/* Spends its time in a handler on a stack of its own, or else in calls through the PLT. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile long sink;

static void handler(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): the signal is raised synchronously. */
	for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink += number;
}

int main(int argc, char **argv)
{
	static char stack[1 << 16];
	struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};

	if (argc > 1 && strcmp(argv[1], "altstack") == 0) {
		sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
		sigaction(SIGUSR1, &action, NULL);
		return raise(SIGUSR1) != 0;
	}
	for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;)
		for (long i = 0; i < 1000000; i++)
			sink = labs(i);
	return 0;
}
