/* uthash, set up so that it reports a failed allocation in place of ending the process. */
#ifndef FG_BASE_HASH_TABLE_H
#define FG_BASE_HASH_TABLE_H

#include "lib/base/hash.h"

/* Keys come from files, which could be built to collide under uthash's own fixed hash. */
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)fg_hash_in_process(key, size))
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* After HASH_ADD: false if memory ran out and `item` stayed outside the table. */
#define FG_TABLE_HOLDS(item) ((item)->hh.tbl != NULL)

/* Adds an item whose field `key` is `value`, and whose other fields are zero. Sets `item` to it, or
 * to NULL if memory ran out. */
#define FG_TABLE_ADD_NEW(head, key, value, item)                                                   \
	do {                                                                                       \
		(item) = calloc(1, sizeof *(item));                                                \
		if (!(item))                                                                       \
			break;                                                                     \
		(item)->key = (value);                                                             \
		HASH_ADD(hh, head, key, sizeof(item)->key, item);                                  \
		if (!FG_TABLE_HOLDS(item)) {                                                       \
			free(item);                                                                \
			(item) = NULL;                                                             \
		}                                                                                  \
	} while (0)

/* Empties the table, and passes each item to `release`. */
#define FG_TABLE_FREE(head, release)                                                               \
	do {                                                                                       \
		__typeof__(head) item_ = (head), next_;                                            \
                                                                                                   \
		HASH_CLEAR(hh, head);                                                              \
		for (; item_; item_ = next_) {                                                     \
			next_ = item_->hh.next;                                                    \
			(release)(item_);                                                          \
		}                                                                                  \
	} while (0)

#endif
