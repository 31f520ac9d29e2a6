#include "record/witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIKELY_DESCRIPTORS 256

static _Noreturn void answer_questions(int socket, const sigset_t *signals)
{
	char asked;

	/* Under the recorder's name, killall would pass for a signal to the group. */
	prctl(PR_SET_NAME, "fg-witness");
	/* Readers of the recorder's output wait for every copy of it to close. */
	for (int fd = 0; fd < LIKELY_DESCRIPTORS; fd++)
		if (fd != socket)
			close(fd);
	while (read(socket, &asked, 1) == 1) {
		char seen = 0;

		for (int number; (number = sigtimedwait(signals, NULL, &(struct timespec){0})) > 0;)
			seen |= number == asked;
		send(socket, &seen, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

void fg_witness_start(fg_witness *witness, const sigset_t *signals)
{
	struct timeval patience = {.tv_sec = 1};
	int ends[2];

	*witness = (fg_witness){0};
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return;
	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		answer_questions(ends[1], signals);
	}
	close(ends[1]);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	if (pid < 0)
		close(ends[0]);
	else
		*witness = (fg_witness){pid, ends[0]};
}

void fg_witness_stop(fg_witness *witness)
{
	if (witness->pid == 0)
		return;
	close(witness->socket);
	kill(witness->pid, SIGKILL);
	waitpid(witness->pid, NULL, 0);
	*witness = (fg_witness){0};
}

bool fg_witness_saw(const fg_witness *witness, int signal_number)
{
	char asked = (char)signal_number, seen = 0;

	return witness->pid != 0 && send(witness->socket, &asked, 1, MSG_NOSIGNAL) == 1 &&
	       read(witness->socket, &seen, 1) == 1 && seen;
}
