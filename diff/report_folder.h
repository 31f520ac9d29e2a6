/* --report: a comparison in every format, with a page that shows them. */
#ifndef FG_DIFF_REPORT_FOLDER_H
#define FG_DIFF_REPORT_FOLDER_H

#include "diff/publish.h"

/* The folder must exist. An earlier report in it is replaced as a whole, or after a failure not at
 * all. Other files are left alone. */
fg_status fg_report_folder_write(const fg_publisher *publisher, const char *folder,
				 fg_error *error);

/* Whether it holds a report. */
bool fg_report_folder_is_filled(const char *folder);

#endif
