/* Does its work in the way that the first argument names. The second says how heavy each step is.
 *   fixed    a fixed number of steps
 *   threads  the same, in two threads and a child process
 *   clock    steps for 0.2 s, and prints how many
 *   regions  the same, with each step in a region
 *   harness  warms up, steps for 0.1 s, checks, and prints as `go test -bench` does
 *   heap     builds strings, and that many times more of them in one function
 *   wait     sleeps for that many hundredths of a second
 *   memory   touches that many MiB */
#include <fg/region.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile unsigned long sink;
static char *volatile held;
static long weight;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define SPINNER(name, factor)                                                                      \
	KEEP static void name(long turns)                                                          \
	{                                                                                          \
		unsigned long x = sink;                                                            \
		for (long i = 0; i < turns; i++)                                                   \
			x = x * (factor) ^ (unsigned long)i;                                       \
		sink = x;                                                                          \
	}

SPINNER(price, 1099511628211u)
SPINNER(pack, 1099511628213u)
SPINNER(warm_up, 1099511628215u)
SPINNER(check, 1099511628217u)

KEEP static void step(void)
{
	price(100000 * weight);
	pack(100000);
}

static void *take_steps(void *unused)
{
	for (int i = 0; i < 100; i++)
		step();
	return unused;
}

KEEP static long step_for(double seconds, const char *region)
{
	long steps = 0;

	for (const double end = now() + seconds; now() < end; steps++) {
		if (region)
			fg_region_begin(region);
		step();
		if (region)
			fg_region_end();
	}
	return steps;
}

static void work_in_parallel(void)
{
	const pid_t child = fork();
	pthread_t thread;

	pthread_create(&thread, NULL, take_steps, NULL);
	take_steps(NULL);
	pthread_join(thread, NULL);
	if (child > 0)
		waitpid(child, NULL, 0);
}

/* It has the name of the function by which Go calls a benchmark. */
KEEP static void act_as_harness(void) __asm__("\"testing.(*B).runN\"");

static void act_as_harness(void)
{
	warm_up(20000000 * weight);

	const double start = now();
	const long steps = step_for(0.1, NULL);
	const double seconds = now() - start;

	check(100000000);
	printf("BenchmarkStep-2 \t%ld\t%.0f ns/op\n", steps, seconds * 1e9 / (double)steps);
	fflush(stdout);
}

KEEP static void copy_names(long count)
{
	for (long i = 0; i < count; i++) {
		held = strdup("a name that is long enough to be worth copying");
		free(held);
	}
}

static void use_heap(void)
{
	copy_names(1000000 * weight);
	pack(30000000);
	warm_up(20000000);
	check(10000000);
}

KEEP static void fetch(long hundredths)
{
	usleep((useconds_t)(10000 * hundredths));
	sink++;
}

static void touch(size_t size)
{
	held = malloc(size);
	if (held)
		memset(held, 1, size);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	weight = strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "clock") == 0)
		printf("took %ld steps\n", step_for(0.2, NULL));
	else if (strcmp(argv[1], "regions") == 0)
		step_for(0.2, "step");
	else if (strcmp(argv[1], "harness") == 0)
		act_as_harness();
	else if (strcmp(argv[1], "threads") == 0)
		work_in_parallel();
	else if (strcmp(argv[1], "heap") == 0)
		use_heap();
	else if (strcmp(argv[1], "wait") == 0)
		fetch(weight);
	else if (strcmp(argv[1], "memory") == 0)
		touch((size_t)weight << 20);
	else
		take_steps(NULL);
	return 0;
}
