/* The one home of xxHash. */
#ifndef FG_BASE_HASH_H
#define FG_BASE_HASH_H

#include <stdint.h>

#include "lib/base/str.h"

/* With a fixed seed the result is the same on every machine and in every release. Tables that
 * the input keys use fg_hash_keyed. */
uint64_t fg_hash_bytes(fg_str bytes, uint64_t seed);

/* A seed for a table, which whoever wrote the input cannot know. */
uint64_t fg_hash_random_seed(void);

/* xxHash only adds a seed to its published constants, so some texts collide under many seeds.
 * A key replaces the constants. */
typedef struct fg_hash_key {
	uint64_t words[24];
} fg_hash_key;

void fg_hash_key_make(fg_hash_key *key);
uint64_t fg_hash_keyed(fg_str bytes, const fg_hash_key *key);

/* For tables with no place for a key. The result differs from one process to the next. */
uint64_t fg_hash_in_process(const void *bytes, size_t size);

static inline uint64_t fg_hash_number(uint64_t number, uint64_t seed)
{
	uint64_t mixed = (number ^ seed) * UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93);
	return mixed ^ (mixed >> 32);
}

#endif
