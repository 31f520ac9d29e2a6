#include "collapse/formats/perf_script/chains.h"

#include <stdlib.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "lib/base/hash_avx2.h"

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

#ifdef __x86_64__
/* A bit for each of 32 bytes, set for a line break with no tab after it. */
__attribute__((target("avx2"))) static inline uint64_t frame_ends(const char *at)
{
	const __m256i here = _mm256_loadu_si256((const void *)at);
	const __m256i next = _mm256_loadu_si256((const void *)(at + 1));

	return (uint32_t)_mm256_movemask_epi8(
		_mm256_andnot_si256(_mm256_cmpeq_epi8(next, _mm256_set1_epi8('\t')),
				    _mm256_cmpeq_epi8(here, _mm256_set1_epi8('\n'))));
}

__attribute__((target("avx2"))) static size_t chain_length_avx2(fg_str text)
{
	const size_t limit = text.len < MOST_CHAIN_BYTES ? text.len : MOST_CHAIN_BYTES;

	for (size_t at = 0; at + BLOCK_SIZE < limit; at += BLOCK_SIZE) {
		const uint64_t ends = frame_ends(text.data + at) | frame_ends(text.data + at + 32)
									   << 32;

		if (!ends)
			continue;
		at += (size_t)__builtin_ctzll(ends) + 1;
		return text.data[at] == '\n' ? at : 0;
	}
	return 0;
}
#endif

/* The length and the hash of the chain that opens `text`. */
static fg_perf_chain measure(const fg_perf_chains *chains, fg_str text)
{
#ifdef __x86_64__
	if (!chains->portable && __builtin_cpu_supports("avx2")) {
		text.len = chain_length_avx2(text);
		return (fg_perf_chain){fg_hash_keyed_avx2(text, &chains->key),
				       .length = (uint16_t)text.len};
	}
#endif
	text.len = chain_length(text);
	return (fg_perf_chain){fg_hash_keyed(text, &chains->key), .length = (uint16_t)text.len};
}

static fg_perf_chain *pair_for(const fg_perf_chains *chains, uint64_t hash)
{
	return &chains->slots[hash & (SLOT_COUNT - 2)];
}

fg_perf_chain fg_perf_chains_find(fg_perf_chains *chains, fg_str text, uint32_t root)
{
	fg_perf_chain chain = {0};

	if (!fg_str_starts_with(text, FG_STR("\t")))
		return chain;
	if (!chains->slots) {
		chains->slots = calloc(SLOT_COUNT, sizeof *chains->slots);
		fg_hash_key_make(&chains->key);
		chains->root_seed = fg_hash_random_seed();
	}
	if (!chains->slots)
		return chain;
	chain = measure(chains, text);
	if (chain.length == 0)
		return (fg_perf_chain){0};
	chain.hash ^= fg_hash_number(root, chains->root_seed);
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
