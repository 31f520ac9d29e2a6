#include "lib/base/hash_avx2.h"

#ifdef __x86_64__
/* xxHash picks its vectors as it is compiled. clang lacks this pragma, and keeps the baseline. */
#ifndef __clang__
#pragma GCC target("avx2")
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t fg_hash_keyed_avx2(fg_str bytes, const fg_hash_key *key)
{
	return XXH3_64bits_withSecret(bytes.data, bytes.len, key->words, sizeof key->words);
}
#endif
