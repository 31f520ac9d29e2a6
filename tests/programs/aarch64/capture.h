/* The file that capture.c writes and replay.c reads: a line "START END OFFSET PATH" for each
 * mapping (generated code has no PATH), an empty line, and then samples, each followed by its
 * stack. */
#ifndef FG_TESTS_CAPTURE_H
#define FG_TESTS_CAPTURE_H

#include <stdint.h>

enum {
	CAPTURED_SP = 31,
	CAPTURED_PC = 32,
	LARGEST_STACK = 65536,
};

typedef struct captured_sample {
	uint64_t registers[CAPTURED_PC + 1];
	uint64_t stack_size;
} captured_sample;

#endif
