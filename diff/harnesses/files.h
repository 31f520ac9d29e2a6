/* The harnesses' result files. */
#ifndef FG_DIFF_HARNESSES_FILES_H
#define FG_DIFF_HARNESSES_FILES_H

#include <time.h>

#include "diff/harnesses/results.h"
#include "lib/io/input.h"

/* Adds the input's rows. If it is no harness's, it adds none and takes nothing from the input. */
fg_status fg_result_file_read(fg_input *input, fg_results *results, fg_error *error);

/* Adds the rows that were printed anywhere in a regular file, however much comes before them. */
fg_status fg_result_log_read(const char *path, fg_results *results, fg_error *error);

/* Adds the rows of a folder such as target/criterion, unless they are older than `since`. */
fg_status fg_criterion_folder_read(const char *path, struct timespec since, fg_results *results,
				   fg_error *error);

/* Adds the rows of the first result file that a shell command names and has written after `since`,
 * or of one that its harness writes by default. Files that cannot be read are passed over. */
fg_status fg_written_results_read(const char *command, struct timespec since, fg_results *results,
				  fg_error *error);

#endif
