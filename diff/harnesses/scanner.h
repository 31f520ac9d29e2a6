/* Finds the harnesses' results in what a program prints, as it arrives. */
#ifndef FG_DIFF_HARNESSES_SCANNER_H
#define FG_DIFF_HARNESSES_SCANNER_H

#include "diff/harnesses/harness.h"

/* Start from {0}. */
typedef struct fg_scanner {
	fg_results results;
	fg_harness_state states[FG_HARNESS_COUNT];
	fg_buffer document; /* JSON that is being printed, from its opening line on. */
} fg_scanner;

/* `line` has no line break. `time` is 0 if it is unknown. */
void fg_scanner_add_line(fg_scanner *scanner, fg_str line, uint64_t time);

/* Frees all but the results, which the caller finishes and frees. */
void fg_scanner_end(fg_scanner *scanner);

/* The harness whose JSON starts so, or NULL. */
const fg_harness *fg_harness_of_json(fg_head head);

#endif
