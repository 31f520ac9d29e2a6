/* --report: a comparison in every format, with a page that shows them. */
#ifndef FG_DIFF_REPORT_FOLDER_H
#define FG_DIFF_REPORT_FOLDER_H

#include "diff/report/publish.h"

/* Adds ".earlier" to the names of a report in the folder, so that after a failure it is neither
 * lost nor taken for the new one. Sets `*moved` if any was renamed. It fails, and touches nothing,
 * if a report would replace one of the `inputs`, or any file that is not from an earlier report. */
fg_status fg_report_folder_set_aside(const char *folder, const fg_text_list *inputs, bool *moved,
				     fg_error *error);

/* The folder must exist. Writes all the files or none, and then removes those that were set aside.
 * Other files are left alone, also those that have appeared since. */
fg_status fg_report_folder_write(const fg_publisher *publisher, const char *folder,
				 fg_error *error);

#endif
