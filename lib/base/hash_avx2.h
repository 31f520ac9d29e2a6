/* fg_hash_keyed with wider vectors, which pay from a few hundred bytes on. */
#ifndef FG_BASE_HASH_AVX2_H
#define FG_BASE_HASH_AVX2_H

#include "lib/base/hash.h"

#ifdef __x86_64__
/* The same result. Only for a processor that has AVX2. */
uint64_t fg_hash_keyed_avx2(fg_str bytes, const fg_hash_key *key);
#endif

#endif
