/* --run: recording two commands in rounds, through fg-record, until there is an answer.
 *
 * experiment.c decides what to run next and when to stop. round.c turns one run of each command
 * into measurements, launch.c owns the child processes, and transcript.c reads what they print. All
 * of it happens on one thread, which only waits and copies output while a command runs. */
#ifndef FG_DIFF_EXPERIMENT_EXPERIMENT_H
#define FG_DIFF_EXPERIMENT_EXPERIMENT_H

#include "collapse/read_options.h"
#include "diff/evidence.h"
#include "lib/cli/options.h"

/* Gathers the evidence, and leaves it judged. The commands are in its options, and go to the shell.
 * They get no input, and what they print goes to standard error. One that fails ends the
 * experiment. */
fg_status fg_experiment_run(fg_evidence *evidence, const fg_read_options *read, fg_console *console,
			    fg_error *error);

/* A command that is not in quotes loses its flags to fg-diff. If that seems to have happened, adds
 * advice to `error` if `parsing` failed, and gives a note if it did not. */
void fg_experiment_check_quotes(const fg_diff_options *options, const fg_arguments *arguments,
				fg_status parsing, fg_console *console, fg_error *error);

#endif
