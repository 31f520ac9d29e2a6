/* Spins on a stack that lies among other data, and then lists the children of its parent. */
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum {
	STACK_SIZE = 65536
};

static void spin(void)
{
	for (volatile long i = 0; i < 200000000; i++)
		;
}

int main(void)
{
	static ucontext_t caller, coroutine;
	static char heap[8 * STACK_SIZE];
	char parent[16];

	memset(heap, 1, sizeof heap);
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){.ss_sp = heap, .ss_size = STACK_SIZE};
	coroutine.uc_link = &caller;
	makecontext(&coroutine, spin, 0);
	swapcontext(&caller, &coroutine);
	snprintf(parent, sizeof parent, "%d", (int)getppid());
	execlp("pgrep", "pgrep", "-l", "-P", parent, (char *)NULL);
	return 1;
}
