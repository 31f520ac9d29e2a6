/* Waits in functions that need their frame pointers, above records that earlier calls left behind.
 * The true stacks are main;outer;fixed_wait and main;outer;growing_wait, for equal times. */
#include <unistd.h>

#define KEEP static __attribute__((noinline))

static volatile int sink;

/* NOLINTNEXTLINE(misc-no-recursion) */
KEEP void litter(int depth, void (*last)(unsigned))
{
	if (depth > 0)
		litter(depth - 1, last);
	else
		last(0);
	sink++;
}

KEEP void fixed_wait(unsigned microseconds)
{
	char untouched[600];

	usleep(microseconds);
	__asm__ volatile("" : : "r"(untouched) : "memory");
}

KEEP void growing_wait(unsigned microseconds)
{
	char *untouched = __builtin_alloca(microseconds / 200 + 16);

	usleep(microseconds);
	__asm__ volatile("" : : "r"(untouched) : "memory");
}

KEEP void outer(void (*wait)(unsigned))
{
	litter(12, wait);
	wait(300000);
	sink++;
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc == 1) {
		outer(fixed_wait);
		outer(growing_wait);
	}
	return 0;
}
