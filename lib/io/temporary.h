/* Files that have no name, and so vanish with the process however it ends. */
#ifndef FG_IO_TEMPORARY_H
#define FG_IO_TEMPORARY_H

/* $TMPDIR, or else /tmp. */
const char *fg_temporary_folder(void);

/* A new file in that folder, for reading and writing and closed on exec; or -1 with errno set. */
int fg_temporary_open(void);

#endif
