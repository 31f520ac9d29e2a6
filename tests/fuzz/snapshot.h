/* A snapshot holds all that was read of a runtime for one sample, so that this can be done again
 * without the process. It is a series of pieces, each a header and its bytes. */
#ifndef FG_TESTS_FUZZ_SNAPSHOT_H
#define FG_TESTS_FUZZ_SNAPSHOT_H

#include "record/runtimes/common/runtime.h"

typedef enum snapshot_kind {
	SNAPSHOT_SAMPLE = 'T', /* A snapshot_sample. */
	SNAPSHOT_SYMBOL = 'S', /* Its size as a word, and its name. */
	SNAPSHOT_STACK = 'K',
	SNAPSHOT_MEMORY = 'M',
} snapshot_kind;

typedef struct snapshot_piece {
	uint32_t kind, size;
	uint64_t address;
} snapshot_piece;

typedef struct snapshot_sample {
	uint32_t runtime, tid;
	uint64_t bias, header_address, code_address, code_size;
	Elf64_Ehdr header;
	uint64_t registers[FG_RIP + 1];
} snapshot_sample;

/* Reads the runtime in the snapshot, and adds a line for each frame to `frames`. */
void snapshot_replay(fg_str bytes, fg_buffer *frames);

#endif
