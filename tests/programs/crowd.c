/* Threads and processes in numbers. Prints "ready" once all that should exist at first does.
 *   crowd threads N MS   N threads wait for the end of standard input, and then burn MS each
 *   crowd late MS        waits likewise, starts a thread and a process that burn MS each
 *   crowd births MS      keeps starting threads that wait likewise, and then burn MS each
 *   crowd pair           the threads "left" and "right" burn until then, without the first
 *   crowd forks N        runs N short processes, one after another
 *   crowd switches N     sleeps N times, briefly
 *   crowd burn MS        burns MS
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST 4000

static pthread_t threads[MOST];
static pthread_attr_t small;
static double milliseconds;
static _Atomic int released;

static double cpu_milliseconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

__attribute__((noinline)) static void burn(double duration)
{
	for (double end = cpu_milliseconds() + duration; cpu_milliseconds() < end;)
		for (uint64_t i = 0; i < 100000; i++)
			__asm__ volatile("" : "+r"(i));
}

__attribute__((noinline)) static void await_release(void)
{
	char byte;

	while (read(STDIN_FILENO, &byte, 1) > 0)
		;
	released = 1;
}

static void *work(void *name)
{
	pthread_setname_np(pthread_self(), name);
	await_release();
	burn(milliseconds);
	return NULL;
}

static void *spin(void *name)
{
	pthread_setname_np(pthread_self(), name);
	while (!released)
		burn(1);
	return NULL;
}

static void start(int index, void *(*job)(void *), const char *name)
{
	if (pthread_create(&threads[index], &small, job, (void *)(uintptr_t)name) != 0)
		exit(1);
}

static void say_ready(void)
{
	puts("ready");
	fflush(stdout);
}

static void run_process(const char *program, const char *duration)
{
	pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

	if (pid == 0) {
		execl(program, "crowd", "burn", duration, (char *)NULL);
		_exit(127);
	}
	waitpid(pid, NULL, 0);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	int count = 0;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	milliseconds = strtod(argv[argc - 1], NULL);
	if (strcmp(mode, "threads") == 0) {
		while (count < number && count < MOST)
			start(count++, work, "worker");
		say_ready();
	} else if (strcmp(mode, "late") == 0) {
		say_ready();
		await_release();
		start(count++, work, "late");
		run_process(argv[0], argv[2]);
	} else if (strcmp(mode, "births") == 0) {
		start(count++, work, "worker");
		say_ready();
		for (; !released && count < MOST; usleep(500))
			start(count++, work, "worker");
		printf("%d\n", count);
	} else if (strcmp(mode, "pair") == 0) {
		start(0, spin, "left");
		start(1, spin, "right");
		start(2, work, "idle");
		say_ready();
		pthread_exit(NULL);
	} else if (strcmp(mode, "forks") == 0) {
		while (number-- > 0)
			run_process(argv[0], "0");
	} else if (strcmp(mode, "switches") == 0) {
		while (number-- > 0)
			usleep(1);
	} else if (strcmp(mode, "burn") == 0) {
		burn(milliseconds);
	}
	while (count > 0)
		pthread_join(threads[--count], NULL);
	return 0;
}
