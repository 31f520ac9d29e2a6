#include "lib/base/index.h"

#include <stdlib.h>

bool fg_index_grow(fg_index *index)
{
	if (index->mask >= INT32_MAX)
		return false;
	size_t size = index->slots ? (index->mask + 1) * 2 : 256;
	fg_index grown = {calloc(size, sizeof *grown.slots), size - 1, index->used};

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
