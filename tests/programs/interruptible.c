/* Works until it is asked to stop, and creates the file `ready` once there is something to sample.
 * It then takes SECONDS to clean up, writes each signal that it got to `signals`, and exits with 3.
 * Usage: interruptible SECONDS */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	MOST_SIGNALS = 8,
	GIVE_UP_AFTER = 120,
};

static volatile sig_atomic_t signals[MOST_SIGNALS], count;
static volatile unsigned long sink;

static void remember(int number)
{
	if (count < MOST_SIGNALS)
		signals[count++] = number;
}

__attribute__((noinline)) static void work(clock_t duration)
{
	for (clock_t end = clock() + duration; !count && clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

int main(int argc, char **argv)
{
	struct sigaction action = {.sa_handler = remember};
	struct timespec left = {.tv_sec = argc > 1 ? atoi(argv[1]) : 0};

	sigfillset(&action.sa_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	work(CLOCKS_PER_SEC / 5);
	close(creat("ready", 0666));
	work(GIVE_UP_AFTER * CLOCKS_PER_SEC);
	while (nanosleep(&left, &left) != 0)
		continue;
	FILE *report = fopen("signals", "w");

	for (int i = 0; report && i < count; i++)
		fprintf(report, "%d\n", (int)signals[i]);
	return report && fclose(report) == 0 ? 3 : 99;
}
