#include "record/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "record/procfs.h"

/* In seconds. timeout(1) signals its child and then the group, which is one request. */
#define SAME_REQUEST 0.1
#define TIME_TO_EXIT 3.0
#define TIME_TO_CLEAN_UP 10.0

double fg_now(void)
{
	return (double)fg_clock_now() / 1e9;
}

fg_status fg_supervisor_open(fg_supervisor *supervisor, fg_program *program, fg_error *error)
{
	static const int requests[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	struct sigaction inherited;
	sigset_t handled;

	sigemptyset(&handled);
	sigaddset(&handled, SIGCHLD);
	/* nohup and a shell's background jobs ignore some of these, and mean it. */
	for (size_t i = 0; i < FG_COUNT_OF(requests); i++)
		if (sigaction(requests[i], NULL, &inherited) == 0 &&
		    inherited.sa_handler != SIG_IGN)
			sigaddset(&handled, requests[i]);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	pthread_sigmask(SIG_BLOCK, &handled, NULL);
	*supervisor = (fg_supervisor){.program = program,
				      .fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK)};
	if (supervisor->fd < 0)
		return fg_fail(error, FG_IO_FAILED, "cannot watch signals: %s", strerror(errno));
	if (program)
		fg_witness_start(&supervisor->witness, &handled);
	return FG_OK;
}

void fg_supervisor_close(fg_supervisor *supervisor)
{
	fg_witness_stop(&supervisor->witness);
	close(supervisor->fd);
}

static void take_request(fg_supervisor *supervisor, int number)
{
	double now = fg_now();

	if (supervisor->interrupts > 0 && now - supervisor->last_interrupt < SAME_REQUEST)
		return;
	if (supervisor->interrupts++ == 0)
		supervisor->first_interrupt = now;
	supervisor->last_interrupt = now;
	supervisor->last_signal = number;
	supervisor->pass_on_at = now + SAME_REQUEST;
}

/* Many programs take a second signal for "abort", so one that went to the whole process group, from
 * the terminal or from kill(2), is not repeated. */
static void pass_on(fg_supervisor *supervisor)
{
	pid_t pid = supervisor->program->pid;

	if (!fg_witness_saw(&supervisor->witness, supervisor->last_signal) ||
	    getpgid(pid) != getpgrp())
		kill(pid, supervisor->last_signal);
}

static void signal_family(fg_supervisor *supervisor, int number)
{
	supervisor->missed_descendants |=
		!fg_procfs_signal_family(supervisor->program->pid, number);
}

static bool falls_due(double *time)
{
	if (*time == 0 || fg_now() < *time)
		return false;
	*time = 0;
	return true;
}

void fg_supervisor_attend(fg_supervisor *supervisor, int milliseconds)
{
	struct signalfd_siginfo arrived;

	if (milliseconds > 0)
		poll(&(struct pollfd){.fd = supervisor->fd, .events = POLLIN}, 1, milliseconds);
	while (read(supervisor->fd, &arrived, sizeof arrived) == sizeof arrived)
		if (arrived.ssi_signo != SIGCHLD)
			take_request(supervisor, (int)arrived.ssi_signo);
	if (!supervisor->program || fg_program_has_ended(supervisor->program))
		return;
	if (falls_due(&supervisor->pass_on_at))
		pass_on(supervisor);
	if (falls_due(&supervisor->terminate_at))
		signal_family(supervisor, SIGTERM);
	if (falls_due(&supervisor->kill_at))
		signal_family(supervisor, SIGKILL);
}

bool fg_supervisor_wants_end(const fg_supervisor *supervisor)
{
	if (!supervisor->program)
		return supervisor->interrupts > 0;
	return supervisor->program->ended || supervisor->interrupts > 1 ||
	       (supervisor->interrupts && fg_now() > supervisor->first_interrupt + TIME_TO_EXIT);
}

void fg_supervisor_terminate(fg_supervisor *supervisor)
{
	if (!supervisor->program || supervisor->program->ended)
		return;
	if (supervisor->interrupts == 1)
		supervisor->terminate_at = supervisor->first_interrupt + TIME_TO_CLEAN_UP;
	else
		signal_family(supervisor, SIGTERM);
	if (supervisor->interrupts == 0)
		supervisor->kill_at = fg_now() + TIME_TO_EXIT;
}

void fg_supervisor_terminate_at(fg_supervisor *supervisor, double time)
{
	supervisor->terminate_at = time;
	supervisor->kill_at = time + TIME_TO_EXIT;
}

void fg_supervisor_kill(fg_supervisor *supervisor)
{
	signal_family(supervisor, SIGKILL);
}

void fg_supervisor_tell(const fg_supervisor *supervisor, const fg_notes *notes)
{
	if (supervisor->missed_descendants)
		fg_note(notes, "out of memory: processes that %s started may still be running",
			supervisor->program->name);
}
