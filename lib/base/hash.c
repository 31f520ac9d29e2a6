#include "lib/base/hash.h"

#include <sys/auxv.h>
#include <sys/random.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t fg_hash_bytes(fg_str bytes, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes.data, bytes.len, seed);
}

uint64_t fg_hash_random_seed(void)
{
	uint64_t seed;

	if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) == (ssize_t)sizeof seed)
		return seed;
	return fg_hash_number(fg_clock_read(CLOCK_REALTIME), (uintptr_t)&seed);
}

void fg_hash_key_make(fg_hash_key *key)
{
	const uint64_t seed = fg_hash_random_seed();

	for (size_t i = 0; i < FG_COUNT_OF(key->words); i++)
		key->words[i] = fg_hash_number(fg_hash_number(i, seed), seed);
}

uint64_t fg_hash_keyed(fg_str bytes, const fg_hash_key *key)
{
	return XXH3_64bits_withSecret(bytes.data, bytes.len, key->words, sizeof key->words);
}

uint64_t fg_hash_in_process(const void *bytes, size_t size)
{
	/* The kernel gives each process 16 random bytes. */
	const void *random =
		(const void *)getauxval(AT_RANDOM); // NOLINT(performance-no-int-to-ptr)

	return XXH3_64bits_withSeed(bytes, size, random ? XXH3_64bits(random, 16) : 0);
}
