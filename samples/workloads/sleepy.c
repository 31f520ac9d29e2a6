/* On-CPU against off-CPU time. Truth at SCALE 1:
 *   main;busy_half      500 ms of CPU
 *   main;blocked_half   500 ms asleep, in 20 naps
 * A CPU profile shows only busy_half; a wall-clock profile shows both.
 * Usage: sleepy [SCALE]
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#if defined(__clang__)
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static double cpu_ms(void)
{
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

KEEP void busy_half(void)
{
	for (double end = cpu_ms() + 25; cpu_ms() < end;)
		for (uint64_t i = 0, x = 1; i < 100000; i++) {
			x = x * 6364136223846793005u + 1;
			__asm__ volatile("" : "+r"(x));
		}
}

KEEP void blocked_half(void)
{
	struct timespec left = {0, 25 * 1000 * 1000};
	while (nanosleep(&left, &left) != 0 && errno == EINTR)
		continue;
}

int main(int argc, char **argv)
{
	double scale = argc > 1 ? atof(argv[1]) : 1;
	for (int round = 0; round < 20 * scale; round++) {
		busy_half();
		blocked_half();
	}
	return 0;
}
