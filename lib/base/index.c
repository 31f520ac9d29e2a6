#include "lib/base/index.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
	HUGE_PAGE = 2 * 1024 * 1024
};

/* A large table is read all over, and with small pages most of that time goes into finding them. */
static fg_index_slot *new_slots(size_t count)
{
	const size_t bytes = count * sizeof(fg_index_slot);
	fg_index_slot *slots = calloc(count, sizeof *slots);

	if (slots && bytes / HUGE_PAGE >= 2)
		madvise((char *)slots + -(uintptr_t)slots % HUGE_PAGE, bytes - HUGE_PAGE,
			MADV_HUGEPAGE);
	return slots;
}

bool fg_index_grow(fg_index *index)
{
	if (index->mask >= INT32_MAX)
		return false;
	size_t size = index->slots ? (index->mask + 1) * 2 : 256;
	fg_index grown = {new_slots(size), size - 1, index->used};

	if (!grown.slots)
		return false;
	for (size_t i = 0; index->slots && i <= index->mask; i++) {
		if (!index->slots[i].item)
			continue;
		fg_index_slot *slot = fg_index_first(&grown, index->slots[i].hash);

		while (slot->item)
			slot = fg_index_next(&grown, slot);
		*slot = index->slots[i];
	}
	free(index->slots);
	*index = grown;
	return true;
}

void fg_index_free(fg_index *index)
{
	free(index->slots);
	*index = (fg_index){0};
}
