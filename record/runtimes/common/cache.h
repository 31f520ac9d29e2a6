/* What a reader has learnt about one process, by address. Start from {0}.
 *
 * Runtimes reuse addresses, so whoever finds an item must check that it still holds. */
#ifndef FG_RECORD_RUNTIMES_COMMON_CACHE_H
#define FG_RECORD_RUNTIMES_COMMON_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct fg_cache_key {
	uint64_t kind; /* The runtime's own number for a type of item. 0 is taken. */
	uint64_t address, second;
} fg_cache_key;

typedef struct fg_cache {
	struct fg_cached *items, *replaced;
	size_t bytes;
} fg_cache;

void *fg_cache_find(const fg_cache *cache, fg_cache_key key);

/* A zeroed item in place of any with that key, or NULL if memory ran out. */
void *fg_cache_put(fg_cache *cache, fg_cache_key key, size_t size);

/* Items last until this call, even if they were replaced. It forgets all once there are many. */
void fg_cache_trim(fg_cache *cache);
void fg_cache_free(fg_cache *cache);

#endif
