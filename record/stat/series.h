/* Running a command again and again, in a fresh process with fresh counters each time. */
#ifndef FG_RECORD_STAT_SERIES_H
#define FG_RECORD_STAT_SERIES_H

#include "record/stat/results.h"

typedef struct fg_series_options {
	char **command;
	uint64_t repeat;
	double duration; /* Of each run, in seconds; 0 for no limit. */
	bool regions, output_to_stderr;
} fg_series_options;

/* Stops at a run that fails or is interrupted, which enters the results only if it is the first.
 * Sets `results->exit_code` in every case, as fg_program_exit_code does. Takes over the process's
 * signals. */
fg_status fg_series_run(const fg_series_options *options, fg_count_results *results,
			const fg_notes *notes, fg_error *error);

#endif
