/* What a command prints. It is passed on to standard error, and searched for the results of a
 * harness or for the amount of work. */
#ifndef FG_DIFF_EXPERIMENT_TRANSCRIPT_H
#define FG_DIFF_EXPERIMENT_TRANSCRIPT_H

#include "diff/harnesses/scanner.h"
#include "lib/base/pattern.h"

/* Start from {0}, with the first group of fields set. */
typedef struct fg_transcript {
	bool seeks_results;
	fg_pattern *work_pattern; /* That of --per, or NULL. */
	bool echoes_whole_lines;  /* Since another command is printing too. */

	fg_scanner scanner;
	fg_buffer line;
	double work;
	fg_status status;
	fg_error failure;
} fg_transcript;

/* `time` is when the bytes came. */
void fg_transcript_add(fg_transcript *transcript, fg_str bytes, uint64_t time);

/* Frees all but the scanner's results. Fails if the amount of work was wanted, and is missing or
 * in doubt. */
fg_status fg_transcript_end(fg_transcript *transcript, uint64_t time, fg_error *error);

#endif
