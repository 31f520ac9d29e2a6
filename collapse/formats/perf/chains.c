#include "collapse/formats/perf/chains.h"

#include <stdlib.h>

enum {
	SLOT_COUNT = 1 << 15, /* In pairs, the newer first. */
	/* Longer chains seldom repeat, so hashing them costs more than it saves. */
	MOST_CHAIN_BYTES = 4096,
	BLOCK_SIZE = 64,
};

typedef char sixteen_bytes __attribute__((vector_size(16)));

/* Whether a line break in the BLOCK_SIZE bytes at `at` has no tab after it. Reads one more byte. */
static inline bool ends_frames(const char *at)
{
	sixteen_bytes found = {0}, here, next;
	uint64_t halves[2];

#pragma GCC unroll 4
	for (size_t i = 0; i < BLOCK_SIZE; i += sizeof here) {
		memcpy(&here, at + i, sizeof here);
		memcpy(&next, at + i + 1, sizeof next);
		found |= (sixteen_bytes)((here == '\n') & (next != '\t'));
	}
	memcpy(halves, &found, sizeof halves);
	return (halves[0] | halves[1]) != 0;
}

/* Up to and with the line break before a blank line, or 0. memmem takes several times as long. */
static size_t chain_length(fg_str text)
{
	const size_t limit = text.len < MOST_CHAIN_BYTES ? text.len : MOST_CHAIN_BYTES;

	for (size_t at = 0; at + BLOCK_SIZE < limit; at += BLOCK_SIZE) {
		if (!ends_frames(text.data + at))
			continue;
		const char *next = text.data + at;

		do
			next = (const char *)memchr(next, '\n',
						    (size_t)(text.data + limit - next)) +
			       1;
		while (*next == '\t');
		return *next == '\n' ? (size_t)(next - text.data) : 0;
	}
	return 0;
}

static fg_perf_chain *pair_for(const fg_perf_chains *chains, uint64_t hash)
{
	return &chains->slots[hash & (SLOT_COUNT - 2)];
}

fg_perf_chain fg_perf_chains_find(fg_perf_chains *chains, fg_str text, uint32_t root)
{
	fg_perf_chain chain = {0};

	if (!fg_str_starts_with(text, FG_STR("\t")) || (text.len = chain_length(text)) == 0)
		return chain;
	if (!chains->slots) {
		chains->slots = calloc(SLOT_COUNT, sizeof *chains->slots);
		fg_hash_key_make(&chains->key);
		chains->root_seed = fg_hash_random_seed();
	}
	if (!chains->slots)
		return chain;
	chain.length = (uint16_t)text.len;
	chain.hash = fg_hash_keyed(text, &chains->key) ^ fg_hash_number(root, chains->root_seed);
	const fg_perf_chain *pair = pair_for(chains, chain.hash);

	for (size_t i = 0; i < 2; i++)
		if (pair[i].hash == chain.hash && pair[i].length == chain.length)
			return pair[i];
	return chain;
}

void fg_perf_chains_keep(fg_perf_chains *chains, fg_perf_chain chain)
{
	fg_perf_chain *pair = pair_for(chains, chain.hash);

	pair[1] = pair[0];
	pair[0] = chain;
}

void fg_perf_chains_free(fg_perf_chains *chains)
{
	free(chains->slots);
	*chains = (fg_perf_chains){0};
}
