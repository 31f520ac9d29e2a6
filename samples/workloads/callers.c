/* Changing callers above a deep stack: main;parent_a;descend (x DEPTH);leaf_a, then the same with
 * b, in turns of equal length. A leaf under the other parent is a wrong stack. The frames between
 * them are alike to the byte, which is the hardest case for a profiler that reads them late.
 * Usage: callers [SECONDS [MICROSECONDS_PER_TURN [DEPTH]]]   (defaults 1, 3000 and 300)
 */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#if defined(__clang__)
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static void (*volatile leaf)(void);
static volatile long steps = 10000000;
static volatile int depth;

static inline __attribute__((always_inline)) void spin(uint64_t x)
{
	for (long i = steps; i > 0; i--) {
		x = x * 6364136223846793005u + 1;
		__asm__ volatile("" : "+r"(x));
	}
}

KEEP void leaf_a(void)
{
	spin(1);
}

KEEP void leaf_b(void)
{
	spin(2);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point. */
KEEP void descend(int levels)
{
	char pad[256];

	if (levels > 1)
		descend(levels - 1);
	else
		leaf();
	__asm__ volatile("" : : "r"(pad) : "memory"); /* keeps pad and the frame */
}

KEEP void parent_a(void)
{
	leaf = leaf_a;
	descend(depth);
	leaf = NULL;
}

KEEP void parent_b(void)
{
	leaf = leaf_b;
	descend(depth);
	leaf = NULL;
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	const double seconds = argc > 1 ? atof(argv[1]) : 1;
	const double turn = (argc > 2 ? atof(argv[2]) : 3000) / 1e6;
	const double start = cpu_seconds();

	depth = argc > 3 ? atoi(argv[3]) : 300;
	leaf_a();
	steps = (long)((double)steps * turn / (cpu_seconds() - start));
	for (long turns = (long)(seconds / turn); turns > 0; turns -= 2) {
		parent_a();
		parent_b();
	}
	return 0;
}
