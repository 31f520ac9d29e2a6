/* Spends its time on one line, two inlined calls deep. Tests find the lines by their comments. */
#include <time.h>

static volatile unsigned long sink;

__attribute__((always_inline)) static inline void inner(void)
{
	/* clang-format off */
	for (int i = 0; i < 1000000; i++) sink++; /* in inner */
	/* clang-format on */
}

__attribute__((always_inline)) static inline void middle(void)
{
	inner(); /* in middle */
}

__attribute__((noinline)) static void outer(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
		middle(); /* in outer */
}

int main(void)
{
	outer(); /* in main */
	return sink == 0;
}
