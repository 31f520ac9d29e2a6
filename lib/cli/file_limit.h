/* The limit on open files belongs to the whole process, so only a tool's top level changes it. */
#ifndef FG_CLI_FILE_LIMIT_H
#define FG_CLI_FILE_LIMIT_H

/* Raises it as far as allowed. Every binary of a recording is held open, and so are the events of
 * every thread that fg-record attaches to. */
void fg_file_limit_raise(void);

#endif
