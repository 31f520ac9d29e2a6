/* Naps of 0.1 ms under brief_naps, and a thread that waits under wait_forever until the end. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void *wait_forever(void *unused)
{
	while (pause() != 0)
		continue;
	return unused;
}

static __attribute__((noinline)) void brief_naps(void)
{
	for (int i = 0; i < 2000; i++)
		nanosleep(&(struct timespec){0, 100000}, NULL);
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, wait_forever, NULL) != 0)
		return 1;
	brief_naps();
	return 0;
}
