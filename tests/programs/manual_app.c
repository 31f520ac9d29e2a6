/* Stands for ./app in the manual's commands: a little work, a region and a wait.
 * With the argument "forever" it repeats until it is ended. */
#include <fg/region.h>
#include <string.h>
#include <time.h>

static volatile unsigned sink;

static __attribute__((noinline)) void parse(void)
{
	const clock_t end = clock() + CLOCKS_PER_SEC / 40;

	while (clock() < end)
		for (unsigned i = 0; i < 100000; i++)
			sink += i;
}

int main(int argc, char **argv)
{
	do {
		fg_region_begin("parse");
		parse();
		fg_region_end();
		nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
	} while (argc > 1 && strcmp(argv[1], "forever") == 0);
	return 0;
}
