/* --report: a comparison in every format, with a page that shows them. */
#ifndef FG_DIFF_REPORT_FOLDER_H
#define FG_DIFF_REPORT_FOLDER_H

#include "diff/publish.h"

typedef bool fg_path_test(const void *context, const char *path);

/* Adds ".earlier" to the names of a report in the folder, so that after a failure it is neither
 * lost nor taken for the new one. Files that are inputs stay. Returns whether any was renamed. */
bool fg_report_folder_set_aside(const char *folder, fg_path_test *is_input, const void *context);

/* The folder must exist. Writes all the files or none, and then removes those that were set aside.
 * Other files are left alone. */
fg_status fg_report_folder_write(const fg_publisher *publisher, const char *folder,
				 fg_error *error);

#endif
