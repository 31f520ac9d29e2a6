#include "lib/cli/heap.h"

#include <malloc.h>
#include <sys/resource.h>

void fg_heap_keep_freed_memory(void)
{
#ifdef M_TOP_PAD
	mallopt(M_TOP_PAD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

void fg_heap_share_if_addresses_are_limited(void)
{
#ifdef M_ARENA_MAX
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
		mallopt(M_ARENA_MAX, 1);
#endif
}
