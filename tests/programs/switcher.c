/* Waits whose true lengths it measures itself. It prints the percentage of its waiting that was in
 * the first of two functions.
 * Usage: switcher naps|pipes ROUNDS. "naps" has many short_naps and as long in fewer long_naps.
 * "pipes" has two threads take turns as fast as they can, in ask_once and ask_thrice. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEEP static __attribute__((noinline))

static int questions[2], answers[2];
static volatile int sink;

KEEP void nap(int times, long nanoseconds)
{
	for (int i = 0; i < times; i++)
		nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

KEEP void ask(int times)
{
	char byte = 0;

	for (int i = 0; i < times; i++)
		if (write(questions[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1)
			_exit(1);
}

KEEP void short_naps(void)
{
	nap(5, 100000);
	sink++;
}

KEEP void long_naps(void)
{
	nap(1, 700000);
	sink++;
}

KEEP void ask_once(void)
{
	ask(1);
	sink++;
}

KEEP void ask_thrice(void)
{
	ask(3);
	sink++;
}

static void *answer(void *unused)
{
	char byte;

	while (read(questions[0], &byte, 1) == 1 && write(answers[1], &byte, 1) == 1)
		continue;
	return unused;
}

static double seconds_in(void (*function)(void))
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	function();
	clock_gettime(CLOCK_MONOTONIC, &end);
	return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 0;
	const int naps = strcmp(argv[1], "naps") == 0;
	double first = 0, second = 0;
	pthread_t thread;

	if (!naps &&
	    (pipe(questions) || pipe(answers) || pthread_create(&thread, NULL, answer, NULL)))
		return 1;
	for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
		first += seconds_in(naps ? short_naps : ask_once);
		second += seconds_in(naps ? long_naps : ask_thrice);
	}
	printf("%.1f%% of %.0f ms\n", 100 * first / (first + second), 1000 * (first + second));
	return 0;
}
