#include "record/runtimes/common/cache.h"

#include <stdlib.h>

#include "lib/base/hash_table.h"

#define BUDGET ((size_t)48 << 20)

typedef struct fg_cached {
	fg_cache_key key;
	size_t size;
	struct fg_cached *next_replaced;
	UT_hash_handle hh;
	uint64_t item[];
} cached;

static cached *find(const fg_cache *cache, fg_cache_key key)
{
	cached *found;

	HASH_FIND(hh, cache->items, &key, sizeof key, found);
	return found;
}

void *fg_cache_find(const fg_cache *cache, fg_cache_key key)
{
	cached *found = find(cache, key);

	return found ? found->item : NULL;
}

void *fg_cache_put(fg_cache *cache, fg_cache_key key, size_t size)
{
	cached *old = find(cache, key), *made;

	if (old) {
		HASH_DEL(cache->items, old);
		old->next_replaced = cache->replaced;
		cache->replaced = old;
	}
	size += sizeof *made;
	if (cache->bytes + size > 2 * BUDGET || !(made = calloc(1, size)))
		return NULL;
	made->key = key;
	made->size = size;
	HASH_ADD(hh, cache->items, key, sizeof key, made);
	if (!FG_TABLE_HOLDS(made)) {
		free(made);
		return NULL;
	}
	cache->bytes += size;
	return made->item;
}

static void free_replaced(fg_cache *cache)
{
	for (cached *next; cache->replaced; cache->replaced = next) {
		next = cache->replaced->next_replaced;
		cache->bytes -= cache->replaced->size;
		free(cache->replaced);
	}
}

void fg_cache_trim(fg_cache *cache)
{
	free_replaced(cache);
	if (cache->bytes > BUDGET)
		fg_cache_free(cache);
}

void fg_cache_free(fg_cache *cache)
{
	free_replaced(cache);
	FG_TABLE_FREE(cache->items, free);
	cache->bytes = 0;
}
