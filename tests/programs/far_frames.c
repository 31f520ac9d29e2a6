/* Spins under main;outer;inner, with the obstacle that its argument names between the two:
 * "buffer" (untouched), "thread" (a deep stack in a thread), "huge" (3 MiB of stack), or "private"
 * (a deep stack in a process that closes its memory to others). */
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

static volatile unsigned long sink;
static size_t size = 100000;
static int touched = 1;

__attribute__((noinline)) static void inner(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

__attribute__((noinline)) static void *outer(void *result)
{
	char *buffer = __builtin_alloca(size);

	if (touched)
		memset(buffer, 1, size);
	inner();
	__asm__ volatile("" : : "r"(buffer) : "memory");
	return result;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (strcmp(kind, "thread") == 0)
		return pthread_create(&thread, NULL, outer, NULL) || pthread_join(thread, NULL);
	if (strcmp(kind, "buffer") == 0) {
		size = 40000;
		touched = 0;
	} else if (strcmp(kind, "huge") == 0) {
		size = 3 << 20;
	} else if (strcmp(kind, "private") == 0) {
		prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	} else {
		return 0;
	}
	outer(NULL);
	sink++;
	return 0;
}
