/* Remembers runs of frame lines by their hash. Samples differ mostly in their leaf, so the callers
 * of most have been seen before, and can be passed over without being split into lines. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_CHAINS_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_CHAINS_H

#include <stdint.h>

#include "lib/base/hash.h"

/* Two chains are taken to be equal if their lengths and 64-bit hashes are. */
typedef struct fg_perf_chain {
	uint64_t hash;
	uint16_t length; /* In bytes. 0 for no chain. */
	uint16_t lines;	 /* 0 until it is known where the chain leads. */
	uint32_t node, holder;
} fg_perf_chain;

/* Start from {0}. Its size is fixed, and a new chain may push an old one out. */
typedef struct fg_perf_chains {
	fg_perf_chain *slots;
	fg_hash_key key; /* Secret, so that no input can make two chains pass for one. */
	uint64_t root_seed;
	bool portable; /* Use no vectors beyond the baseline. The results are the same. */
} fg_perf_chains;

/* The chain that `text` holds before its first blank line, below the frame `root`. There is none
 * if that line is far off. */
fg_perf_chain fg_perf_chains_find(fg_perf_chains *chains, fg_str text, uint32_t root);

/* Keeps a chain that was found and has been completed. */
void fg_perf_chains_keep(fg_perf_chains *chains, fg_perf_chain chain);

/* Forgets everything, and leaves `chains` ready for use. */
void fg_perf_chains_free(fg_perf_chains *chains);

#endif
