/* Deep stack: main;recurse (x DEPTH);leaf, with all the time in leaf.
 * Each frame holds 256 bytes, so the default depth needs about 80 KiB: more
 * than one perf sample can copy (64 KiB) and more frames than the kernel's
 * frame-pointer walk returns by default (127).
 * Usage: deep [SCALE [DEPTH]]   (defaults 1 and 300)
 */
#include <stdint.h>
#include <stdlib.h>

#if defined(__clang__)
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

KEEP uint64_t leaf(long n)
{
	uint64_t x = 1;
	for (long i = 0; i < n; i++) {
		x = x * 6364136223846793005u + 1;
		__asm__ volatile("" : "+r"(x));
	}
	return x;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point. */
KEEP uint64_t recurse(int depth, long n)
{
	char pad[256];
	uint64_t x = depth > 1 ? recurse(depth - 1, n) : leaf(n);
	__asm__ volatile("" : : "r"(pad) : "memory"); /* keeps pad and the frame */
	return x;
}

int main(int argc, char **argv)
{
	double scale = argc > 1 ? atof(argv[1]) : 1;
	int depth = argc > 2 ? atoi(argv[2]) : 300;
	return recurse(depth, (long)(7e8 * scale)) == 0;
}
