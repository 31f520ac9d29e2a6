/* --run: recording two commands in turns, through fg-record. */
#ifndef FG_DIFF_RUNS_EXPERIMENT_H
#define FG_DIFF_RUNS_EXPERIMENT_H

#include "collapse/read_options.h"
#include "diff/runs/runs.h"
#include "lib/cli/options.h"

/* The commands are in the runs' options, and go to the shell. They get no input, and what they
 * print goes to standard error. One that fails ends the experiment. */
fg_status fg_experiment_run(fg_runs *runs, const fg_read_options *read, fg_console *console,
			    fg_error *error);

/* A command that is not in quotes loses its flags to fg-diff. If that seems to have happened, adds
 * advice to `error` if `parsing` failed, and gives a note if it did not. */
void fg_experiment_check_quotes(const fg_diff_options *options, const fg_arguments *arguments,
				fg_status parsing, fg_console *console, fg_error *error);

#define FG_ADVICE_ON_WAITING                                                                       \
	"--run does not record waiting. To compare that, make the runs with fg-record --wall "     \
	"and give them to --before and --after"

#endif
