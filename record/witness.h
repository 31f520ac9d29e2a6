/* Tells a signal to the whole process group from one to the recorder alone, which the signal itself
 * does not reveal: an idle child in the same group gets only the first kind. */
#ifndef FG_RECORD_WITNESS_H
#define FG_RECORD_WITNESS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* {0} is a witness that never sees anything. */
typedef struct fg_witness {
	pid_t pid;
	int socket;
} fg_witness;

/* Forks, so call it before starting threads, with `signals` blocked. A failure leaves {0}. */
void fg_witness_start(fg_witness *witness, const sigset_t *signals);
void fg_witness_stop(fg_witness *witness);

/* Whether the signal has reached it since the last question. */
bool fg_witness_saw(const fg_witness *witness, int signal_number);

#endif
