/* Uses regions in the way that its argument names. Each spin has a function of its own. */
#include <errno.h>
#include <fg/region.h>
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>

static long cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A counter for each keeps the compiler from merging them. */
#define SPINNER(name)                                                                              \
	__attribute__((noinline)) static void name(long milliseconds)                              \
	{                                                                                          \
		static _Thread_local volatile int turns;                                           \
		for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)      \
			for (turns = 0; turns < 20000; turns++)                                    \
				continue;                                                          \
	}

SPINNER(spin_outside)
SPINNER(spin_first)
SPINNER(spin_second)

static void *work_in_own_region(void *unused)
{
	for (int i = 0; i < 20; i++) {
		spin_outside(2);
		fg_region_begin("second");
		spin_second(5);
		fg_region_end();
	}
	return unused;
}

static void *work(void *unused)
{
	spin_second(100);
	return unused;
}

static void run_concurrently(void)
{
	pthread_t other;

	pthread_create(&other, NULL, work_in_own_region, NULL);
	for (int i = 0; i < 20; i++) {
		fg_region_begin("first");
		spin_first(5);
		fg_region_end();
		spin_outside(2);
	}
	pthread_join(other, NULL);
}

static void start_family(void)
{
	pthread_t other;

	fg_region_begin("family");
	if (fork() == 0) {
		fg_region_begin("child");
		spin_first(100);
		fg_region_end();
		_exit(0);
	}
	pthread_create(&other, NULL, work, NULL);
	fg_region_end();
	spin_outside(50);
	pthread_join(other, NULL);
	wait(NULL);
}

/* Fails if errno changes or a descriptor stays open. */
static int flood(void)
{
	const int lowest_free = dup(0);

	close(lowest_free);
	errno = EDOM;
	for (int i = 0; i < 10000; i++) {
		fg_region_begin("brief");
		fg_region_end();
	}
	return errno != EDOM || dup(0) != lowest_free;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "flood") == 0)
		return flood();
	if (strcmp(mode, "concurrent") == 0)
		run_concurrently();
	if (strcmp(mode, "family") == 0)
		start_family();
	if (strcmp(mode, "late") == 0) {
		spin_outside(20);
		sleep(1);
		spin_first(50);
	}
	for (int i = 2; strcmp(mode, "named") == 0 && i < argc; i++) {
		fg_region_begin(argv[i]);
		spin_first(20);
		fg_region_end();
	}
	return 0;
}
