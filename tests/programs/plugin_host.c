/* Does what its arguments say, in order:
 *   PATH        closes the last library and opens this one
 *   run         calls it, and prints its address
 *   stop, cont  stop and continue the parent, which is the recorder
 *   flood       maps code more often than the kernel can report to a stopped recorder
 */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each CPU has its own buffer. */
static void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof one, &one);
}

static void flood(void)
{
	for (int i = 0; i < 10000; i++)
		munmap(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

static void run(void *library)
{
	void *address = dlsym(library, "enter");
	void (*enter)(void);

	memcpy((void *)&enter, (void *)&address, sizeof enter);
	printf("at %p\n", address);
	enter();
}

int main(int argc, char **argv)
{
	void *library = NULL;

	stay_on_this_cpu();
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "run") == 0) {
			run(library);
		} else if (strcmp(argv[i], "stop") == 0) {
			kill(getppid(), SIGSTOP);
		} else if (strcmp(argv[i], "cont") == 0) {
			kill(getppid(), SIGCONT);
		} else if (strcmp(argv[i], "flood") == 0) {
			flood();
		} else {
			if (library)
				dlclose(library);
			library = dlopen(argv[i], RTLD_NOW);
		}
	}
	return 0;
}
