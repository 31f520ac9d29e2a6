#include "lib/base/array.h"

#include <stdint.h>
#include <stdlib.h>

void *fg_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (needed > SIZE_MAX / 4 / item_size)
		return items;
	size_t wanted = *capacity < 8 ? 16 : *capacity * 2;

	if (wanted < needed)
		wanted = needed;
	void *moved = realloc(items, wanted * item_size);

	if (!moved)
		return items;
	*capacity = wanted;
	return moved;
}
