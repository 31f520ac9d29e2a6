/* What /proc knows about a living process. */
#ifndef FG_RECORD_PROCFS_H
#define FG_RECORD_PROCFS_H

#include <sys/types.h>

#include "lib/native/perf_record.h"

/* Tells the process's present name and code as the records that would have announced them. */
void fg_procfs_describe(uint32_t pid, uint64_t time, fg_record_sink *sink, void *context);

/* Whether `text` occurs in the process's arguments or environment. */
bool fg_procfs_started_with(uint32_t pid, const char *text);

/* `pid` must be a child that has not been waited for, so that the number is still its own. */
void fg_procfs_signal_family(pid_t pid, int signal_number);

#endif
