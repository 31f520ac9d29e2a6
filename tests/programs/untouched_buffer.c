/* Spins under main;outer;inner, with a buffer that is never touched between the two. */
#include <time.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void inner(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

__attribute__((noinline)) static void outer(void)
{
	char buffer[40000];

	inner();
	__asm__ volatile("" : : "r"(buffer) : "memory");
}

int main(void)
{
	outer();
	sink++;
	return 0;
}
