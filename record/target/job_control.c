#include "record/target/job_control.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/proc/procfs.h"

bool fg_job_is_controlled(void)
{
	const pid_t parent = getppid();

	return parent > 0 && getpgid(parent) != getpgrp() && getsid(parent) == getsid(0);
}

void fg_job_signal_pipeline(int signal_number)
{
	fg_id_list others = {0};

	if (fg_job_is_controlled())
		fg_procfs_list_descendants(getppid(), getpid(), &others);
	for (size_t i = 0; i < others.count; i++)
		if (getpgid(others.items[i]) == getpgrp())
			kill(others.items[i], signal_number);
	free(others.items);
}

void fg_job_stop_recorder(int signal_number)
{
	sigset_t one, usual;

	sigemptyset(&one);
	sigaddset(&one, signal_number);
	const sighandler_t inherited = signal(signal_number, SIG_DFL);

	raise(signal_number);
	pthread_sigmask(SIG_UNBLOCK, &one, &usual);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (inherited == SIG_IGN)
		signal(signal_number, SIG_IGN);
}

static int open_terminal(void)
{
	return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

pid_t fg_job_foreground(void)
{
	const int terminal = open_terminal();

	if (terminal < 0)
		return -1;
	const pid_t group = tcgetpgrp(terminal);

	close(terminal);
	return group;
}

bool fg_job_move_foreground(pid_t from, pid_t to)
{
	const int terminal = open_terminal();

	if (terminal < 0)
		return false;
	const bool moved = tcgetpgrp(terminal) == from && tcsetpgrp(terminal, to) == 0;

	close(terminal);
	return moved;
}

bool fg_job_waits_for_terminal(pid_t program)
{
	fg_id_list all = {0};
	fg_task_state state;
	bool waits = false;

	fg_procfs_list_descendants(program, 0, &all);
	for (size_t i = 0; i < all.count && !waits; i++)
		waits = getpgid(all.items[i]) == program &&
			fg_procfs_state(all.items[i], 0, &state) &&
			(state.stop_signal == SIGTTIN || state.stop_signal == SIGTTOU);
	free(all.items);
	return waits;
}
