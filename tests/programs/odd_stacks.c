/* Spends its time under the kind of stack that its argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void spin(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

static void handler(int number)
{
	spin(); /* NOLINT(bugprone-signal-handler): the signal is raised synchronously. */
	sink += number;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";
	struct timespec now;

	if (strcmp(kind, "signal") == 0) {
		sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
		return raise(SIGUSR1) != 0;
	}
	for (int i = 0; strcmp(kind, "vdso") == 0 && i < 5000000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	if (strcmp(kind, "delete") == 0)
		unlink(argv[0]);
	if (strcmp(kind, "name") == 0)
		pthread_setname_np(pthread_self(), argv[2]);
	spin();
	if (strcmp(kind, "kill") == 0)
		raise(SIGKILL);
	if (strcmp(kind, "crash") == 0)
		abort();
	return 0;
}
