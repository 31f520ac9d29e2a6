/* Known CPU split, by iteration count:
 *   main;middle_a;leaf_50   50 %
 *   main;middle_a;leaf_30   30 %
 *   main;middle_b;leaf_20   20 %
 * Usage: split [SCALE [EXTRA]]
 *   SCALE  multiplies the work (default 1, about a second)
 *   EXTRA  makes leaf_20 do EXTRA % more work (default 0), for diffs
 */
#include <stdint.h>
#include <stdlib.h>

/* noipa also stops GCC from cloning or merging the identical leaves. */
#if defined(__clang__)
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static volatile uint64_t sink;

/* A macro, so that the leaves have no inlined frames. */
#define SPIN(n)                                                                                    \
	do {                                                                                       \
		uint64_t x = sink;                                                                 \
		for (long i = 0; i < (n); i++) {                                                   \
			x = x * 6364136223846793005u + 1;                                          \
			__asm__ volatile("" : "+r"(x));                                            \
		}                                                                                  \
		sink = x;                                                                          \
	} while (0)

KEEP void leaf_50(long n)
{
	SPIN(n);
}
KEEP void leaf_30(long n)
{
	SPIN(n);
}
KEEP void leaf_20(long n)
{
	SPIN(n);
}

/* The trailing sink++ prevents a tail call, which would drop the frame. */
KEEP void middle_a(long unit)
{
	leaf_50(50 * unit);
	leaf_30(30 * unit);
	sink++;
}
KEEP void middle_b(long n)
{
	leaf_20(n);
	sink++;
}

int main(int argc, char **argv)
{
	double scale = argc > 1 ? atof(argv[1]) : 1;
	double extra = argc > 2 ? atof(argv[2]) : 0;
	long unit = (long)(700000 * scale);

	/* Few long rounds, so the loop cannot beat against the sampling period. */
	for (int round = 0; round < 10; round++) {
		middle_a(unit);
		middle_b((long)(20 * unit * (1 + extra / 100)));
	}
	return 0;
}
