#include "lib/cli/heap.h"

#include <malloc.h>

void fg_heap_keep_freed_memory(void)
{
#ifdef M_TOP_PAD
	mallopt(M_TOP_PAD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}
