/* Threads and short-lived processes. Truth, in CPU time at SCALE 1:
 *   threads worker-0 .. worker-3   200 ms each in thread_work
 *   20 children (fork + exec)       10 ms each in child_work
 * Usage: threads [SCALE]
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#if defined(__clang__)
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static double scale = 1;

static double cpu_ms(void)
{
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

#define BURN(ms)                                                                                   \
	for (double end = cpu_ms() + (ms); cpu_ms() < end;)                                        \
		for (uint64_t i = 0, x = 1; i < 100000; i++) {                                     \
			x = x * 6364136223846793005u + 1;                                          \
			__asm__ volatile("" : "+r"(x));                                            \
		}

KEEP void thread_work(void)
{
	BURN(200 * scale);
}

KEEP void child_work(void)
{
	BURN(10);
}

static void *worker(void *arg)
{
	char name[16];
	snprintf(name, sizeof name, "worker-%d", (int)(intptr_t)arg);
	pthread_setname_np(pthread_self(), name);
	thread_work();
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "--child") == 0) {
		child_work();
		return 0;
	}
	if (argc > 1)
		scale = atof(argv[1]);

	pthread_t threads[4];
	for (intptr_t i = 0; i < 4; i++)
		if (pthread_create(&threads[i], NULL, worker, (void *)i) != 0)
			return 1;
	for (int i = 0; i < 20 * scale; i++) {
		pid_t pid = fork();
		if (pid == 0) {
			execl(argv[0], argv[0], "--child", (char *)NULL);
			_exit(127);
		}
		int status;
		if (pid < 0 || waitpid(pid, &status, 0) < 0 || status != 0)
			return 1;
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
