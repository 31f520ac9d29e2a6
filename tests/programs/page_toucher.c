/* Causes an exactly known number of page faults.
 *
 *	page_toucher PAGES		in the main thread
 *	page_toucher PAGES family	as many again in a thread and in a child
 *	page_toucher PAGES regions	in two regions that are open at once, in two threads
 *	page_toucher PAGES nested	in a region, and in three visits to one inside it
 *	page_toucher PAGES unended	in a region that never ends
 *	page_toucher PAGES meet MINE OTHER	between two meetings with another, through FIFOs
 *	page_toucher NAPS naps		no pages, but a context switch each, in a region */
#include <fcntl.h>
#include <fg/region.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

static size_t pages;
static pthread_barrier_t together;

static void touch(size_t count)
{
	size_t size = (size_t)sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, (count + 1) * size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		exit(1);
	madvise(memory, (count + 1) * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		((volatile char *)memory)[i * size] = 1;
	munmap(memory, (count + 1) * size);
}

static void *touch_all(void *unused)
{
	touch(pages);
	return unused;
}

static void touch_together(const char *region, size_t count)
{
	fg_region_begin(region);
	pthread_barrier_wait(&together);
	touch(count);
	pthread_barrier_wait(&together);
	fg_region_end();
}

/* The first round takes the faults of the code and the stack. */
static void *touch_in_region(void *name)
{
	touch_together("warm-up", 1);
	touch_together(name, strcmp(name, "large") == 0 ? 3 * pages : pages);
	return NULL;
}

static void nest(const char *outer, const char *inner)
{
	fg_region_begin(outer);
	touch(pages);
	for (int i = 0; i < 3; i++) {
		fg_region_begin(inner);
		touch(pages);
		fg_region_end();
	}
	fg_region_end();
}

static void meet(int mine, int other)
{
	char byte = 0;

	if (write(other, &byte, 1) != 1 || read(mine, &byte, 1) != 1)
		exit(1);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";
	pthread_t thread;

	pages = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	if (strcmp(mode, "family") == 0) {
		pid_t child = fork();

		touch(pages);
		if (child == 0)
			return 0;
		pthread_create(&thread, NULL, touch_all, NULL);
		pthread_join(thread, NULL);
		waitpid(child, NULL, 0);
	} else if (strcmp(mode, "regions") == 0) {
		pthread_barrier_init(&together, NULL, 2);
		pthread_create(&thread, NULL, touch_in_region, (char[]){"large"});
		touch_in_region((char[]){"small"});
		pthread_join(thread, NULL);
	} else if (strcmp(mode, "nested") == 0) {
		nest("warm-up", "warm-up");
		nest("outer", "inner");
	} else if (strcmp(mode, "unended") == 0) {
		fg_region_end();
		fg_region_begin("open");
		touch(pages);
	} else if (strcmp(mode, "meet") == 0 && argc == 5) {
		int mine = open(argv[3], O_RDWR), other = open(argv[4], O_RDWR);

		meet(mine, other);
		touch(pages);
		meet(mine, other);
	} else if (strcmp(mode, "naps") == 0) {
		fg_region_begin("naps");
		for (size_t i = 0; i < pages; i++)
			usleep(2000);
		fg_region_end();
	} else {
		touch(pages);
	}
	return 0;
}
