/* A program whose profile is the same in every run: in the region "work", main;outer;touch takes
 * exactly 8 page faults, and `touch` is inlined. Then it sleeps in main;rest, and creates the file
 * "finished". With an argument it writes its pid to the file "pid", and goes on for ten minutes. */
#include <fcntl.h>
#include <fg/region.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	PAGES = 8
};

static inline __attribute__((always_inline)) void touch(volatile char *memory, size_t page)
{
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
}

static __attribute__((noinline)) void outer(void)
{
	const size_t page = (size_t)getpagesize();
	char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	touch(memory, page);
	munmap(memory, PAGES * page);
}

static __attribute__((noinline)) void rest(void)
{
	nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

int main(int argc, char **argv)
{
	FILE *pid = argc > 1 ? fopen("pid", "w") : NULL;

	(void)argv;
	if (pid) {
		fprintf(pid, "%d\n", getpid());
		fclose(pid);
	}
	for (int rounds = argc > 1 ? 60000 : 1; rounds > 0; rounds--) {
		fg_region_begin("work");
		outer();
		rest();
		fg_region_end();
	}
	return creat("finished", 0666) < 0;
}
