/* Job control. A shell sees the recorder and the rest of its pipeline, and never the program, so
 * these must stop and continue with the program, and the terminal must find its way to it. */
#ifndef FG_RECORD_TARGET_JOB_CONTROL_H
#define FG_RECORD_TARGET_JOB_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether the recorder's parent gave it another process group than its own, as a shell with job
 * control does. A script does not, and takes no notice of a child that stops. */
bool fg_job_is_controlled(void);

/* Signals the other commands of the recorder's pipeline, if the job is controlled. */
void fg_job_signal_pipeline(int signal_number);

/* Stops the recorder with this signal, and returns when it is continued. */
void fg_job_stop_recorder(int signal_number);

/* The foreground process group of the controlling terminal, or -1. Moving it needs SIGTTOU blocked,
 * and fails unless the group `from` has it. */
pid_t fg_job_foreground(void);
bool fg_job_move_foreground(pid_t from, pid_t to);

/* Whether one of the program's descendants is stopped for using the terminal in the background. */
bool fg_job_waits_for_terminal(pid_t program);

#endif
