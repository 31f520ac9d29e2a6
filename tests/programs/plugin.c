/* A library for plugin_host.c. -DNAME=... names its busy function and changes nothing else. */
#include <time.h>

#ifndef NAME
#define NAME busy
#endif

void enter(void);

static volatile unsigned long sink;

__attribute__((noinline)) static void NAME(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

void enter(void)
{
	NAME();
	sink++;
}
