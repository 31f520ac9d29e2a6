/* An open-addressed index from hashes to the numbers of items that live in the owner's array.
 * Start from {0}. The owner compares the items:
 *
 *	for (slot = fg_index_first(index, hash); slot->item; slot = fg_index_next(index, slot))
 *		if (slot->hash == hash && matches(slot->item - 1))
 *			return slot->item - 1;
 *	fg_index_fill(index, slot, hash, new_item);
 */
#ifndef FG_BASE_INDEX_H
#define FG_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fg_index_slot {
	uint32_t hash;
	uint32_t item; /* The item's number plus one; 0 in a free slot. */
} fg_index_slot;

typedef struct fg_index {
	fg_index_slot *slots;
	size_t mask, used;
} fg_index;

bool fg_index_grow(fg_index *index);
void fg_index_free(fg_index *index);

/* Call before each search: it keeps a slot free. False if memory or item numbers ran out. */
static inline bool fg_index_prepare(fg_index *index)
{
	return index->used * 8 < index->mask * 5 || fg_index_grow(index);
}

static inline fg_index_slot *fg_index_first(const fg_index *index, uint32_t hash)
{
	return &index->slots[hash & index->mask];
}

static inline fg_index_slot *fg_index_next(const fg_index *index, const fg_index_slot *slot)
{
	return &index->slots[(size_t)(slot - index->slots + 1) & index->mask];
}

static inline void fg_index_fill(fg_index *index, fg_index_slot *slot, uint32_t hash, uint32_t item)
{
	*slot = (fg_index_slot){hash, item + 1};
	index->used++;
}

#endif
