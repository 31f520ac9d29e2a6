/* For the tools that draw nothing, whatever their output is called. */
#ifndef FG_CLI_PICTURE_NAME_H
#define FG_CLI_PICTURE_NAME_H

#include "lib/base/fail.h"

/* If the profile written to `path` (NULL for standard output) went into a file that is named like
 * a picture, says how to make it one. */
void fg_picture_name_note(const fg_notes *notes, const char *path);

#endif
