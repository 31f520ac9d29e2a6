/* Decides, from signals and the clock, when the recording ends and what the program is told. */
#ifndef FG_RECORD_SUPERVISOR_H
#define FG_RECORD_SUPERVISOR_H

#include "record/program.h"
#include "record/witness.h"

#define FG_TICK_MILLISECONDS 50 /* The longest that it should go unattended. */

typedef struct fg_supervisor {
	fg_program *program; /* NULL when attached: then nobody is ever signalled. */
	fg_witness witness;
	int fd;		 /* Readable when a signal has come. */
	int interrupts;	 /* Requests to stop; those that arrive together count once. */
	int last_signal; /* Of those requests. */
	double first_interrupt, last_interrupt;
	double pass_on_at; /* When the program is sent the last request, unless it had it too. */
	double terminate_at, kill_at;
	bool missed_descendants;
} fg_supervisor;

/* Seconds on a steady clock. */
double fg_now(void);

/* Blocks the signals that it handles, in this thread and those made later. */
fg_status fg_supervisor_open(fg_supervisor *supervisor, fg_program *program, fg_error *error);
void fg_supervisor_close(fg_supervisor *supervisor);

/* Waits up to `milliseconds` for a signal, and does all that is due. */
void fg_supervisor_attend(fg_supervisor *supervisor, int milliseconds);

/* True once the program has ended, or has had its time to after an interrupt. Without a
 * program, true at the first interrupt. */
bool fg_supervisor_wants_end(const fg_supervisor *supervisor);

/* Has the program and its descendants sent SIGTERM: at once, or after one interrupt when it has had
 * long enough to clean up. SIGKILL follows in time only if nobody is there to interrupt again. */
void fg_supervisor_terminate(fg_supervisor *supervisor);

/* The same when fg_now reaches `time`, with SIGKILL to follow. */
void fg_supervisor_terminate_at(fg_supervisor *supervisor, double time);

/* SIGKILL at once, for a program that has not ended. */
void fg_supervisor_kill(fg_supervisor *supervisor);

/* Of what went wrong in ending the program. */
void fg_supervisor_tell(const fg_supervisor *supervisor, const fg_notes *notes);

#endif
