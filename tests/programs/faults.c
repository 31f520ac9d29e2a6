/* Takes 3,000 page faults in `many` and 1,000 in `few`, slowly enough for each to be sampled. */
#include <stddef.h>
#include <sys/mman.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void touch_pages(int count)
{
	while (count-- > 0) {
		volatile char *page =
			mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*page = 1;
		munmap((void *)(unsigned long)page, 1);
		for (int i = 0; i < 50000; i++)
			sink++;
	}
}

__attribute__((noinline)) static void many(void)
{
	touch_pages(3000);
	sink++;
}

__attribute__((noinline)) static void few(void)
{
	touch_pages(1000);
	sink++;
}

int main(void)
{
	many();
	few();
	return 0;
}
