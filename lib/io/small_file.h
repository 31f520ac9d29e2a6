/* Reading a file of settings, line by line. */
#ifndef FG_IO_SMALL_FILE_H
#define FG_IO_SMALL_FILE_H

#include "lib/base/fail.h"
#include "lib/base/str.h"

typedef fg_status fg_line_handler(void *context, fg_str line, fg_error *error);

/* Passes on each line that is not blank, without its ending. The handler's error gets the file's
 * name and the line's number. */
fg_status fg_small_file_each_line(const char *path, fg_line_handler *handle, void *context,
				  fg_error *error);

#endif
