#include "record/target/supervisor.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/cli/interrupt.h"
#include "record/proc/procfs.h"
#include "record/target/job_control.h"

/* In seconds. A signal is held because timeout(1) sends it to its child and then to the group, and
 * a service manager to one process after another. */
#define TIME_TO_HOLD 0.05
#define TIME_TO_EXIT 3.0
#define LONGEST_UNATTENDED 0.05

static bool is_stop(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Those that were inherited as ignored are relayed too, since the program may have a handler. */
static void choose_relayed(sigset_t *signals)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};

	sigfillset(signals);
	for (size_t i = 0; i < FG_COUNT_OF(faults); i++)
		sigdelset(signals, faults[i]);
}

static void choose_for_attached(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGPIPE);
	for (int number = 1; number < NSIG; number++)
		if (fg_interrupt_is(number))
			sigaddset(signals, number);
}

fg_status fg_supervisor_open(fg_supervisor *supervisor, fg_program *program, fg_error *error)
{
	sigset_t handled;

	if (program)
		choose_relayed(&handled);
	else
		choose_for_attached(&handled);
	signal(SIGCHLD, SIG_DFL);
	pthread_sigmask(SIG_BLOCK, &handled, NULL);
	*supervisor = (fg_supervisor){.program = program,
				      .fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK)};
	if (supervisor->fd < 0)
		return fg_fail(error, FG_IO_FAILED, "cannot watch signals: %s", strerror(errno));
	if (program && !fg_signal_probe_start(&supervisor->probe))
		return fg_fail(error, FG_IO_FAILED, "cannot start a process: %s", strerror(errno));
	return FG_OK;
}

void fg_supervisor_close(fg_supervisor *supervisor)
{
	fg_signal_probe_stop(&supervisor->probe);
	close(supervisor->fd);
}

static void drop_held(fg_supervisor *supervisor, int number)
{
	size_t kept = 0;

	for (size_t i = 0; i < supervisor->held_count; i++)
		if (supervisor->held[i].number != number)
			supervisor->held[kept++] = supervisor->held[i];
	supervisor->held_count = kept;
}

static void hold(fg_supervisor *supervisor, const struct signalfd_siginfo *arrived)
{
	const int number = (int)arrived->ssi_signo;
	const pid_t sender = (pid_t)arrived->ssi_pid;

	/* These cancel each other in the kernel, and so in the probe too. */
	if (is_stop(number)) {
		supervisor->was_told_to_stop = true;
		drop_held(supervisor, SIGCONT);
	} else if (number == SIGCONT) {
		supervisor->was_told_to_stop = false;
		drop_held(supervisor, SIGTSTP);
		drop_held(supervisor, SIGTTIN);
		drop_held(supervisor, SIGTTOU);
	}
	supervisor->held[supervisor->held_count++] = (fg_held_signal){
		.due = fg_clock_seconds() + TIME_TO_HOLD,
		.number = number,
		.is_internal =
			sender == supervisor->program->pid || sender == supervisor->probe.pid,
		.has_value = arrived->ssi_code == SI_QUEUE,
		.value = arrived->ssi_ptr,
	};
}

/* A failed write counts as a signal from the writer itself. */
static bool is_about_recorder(const struct signalfd_siginfo *arrived)
{
	return arrived->ssi_signo == SIGCHLD || (pid_t)arrived->ssi_pid == getpid() ||
	       (arrived->ssi_signo == SIGXCPU && arrived->ssi_code == SI_KERNEL);
}

static void read_signals(fg_supervisor *supervisor)
{
	struct signalfd_siginfo arrived;

	while (supervisor->held_count < FG_MOST_HELD_SIGNALS &&
	       read(supervisor->fd, &arrived, sizeof arrived) == sizeof arrived) {
		if (is_about_recorder(&arrived))
			continue;
		fg_interrupt_confirm((int)arrived.ssi_signo);
		if (fg_interrupt_is((int)arrived.ssi_signo)) {
			supervisor->interrupts++;
			supervisor->last_interrupt = (int)arrived.ssi_signo;
		}
		if (supervisor->program)
			hold(supervisor, &arrived);
	}
}

static void send_to_program(pid_t pid, const fg_held_signal *held, bool was_for_group)
{
	const pid_t group = getpgid(pid);

	if (held->is_internal || (was_for_group && group == getpgrp()))
		return;
	/* A program that made its own group would have led the job without the recorder. */
	if (was_for_group && group == pid)
		killpg(group, held->number);
	else if (held->has_value)
		sigqueue(pid, held->number,
			 (union sigval){.sival_ptr = (void *)(uintptr_t)held->value});
	else
		kill(pid, held->number);
}

/* Many programs take a second signal for "abort", so one that the program had is not repeated. */
static void relay_oldest(fg_supervisor *supervisor)
{
	const fg_program *program = supervisor->program;
	const fg_held_signal oldest = supervisor->held[0];
	const bool was_for_group = fg_signal_probe_saw(&supervisor->probe, oldest.number);

	memmove(supervisor->held, supervisor->held + 1, --supervisor->held_count * sizeof oldest);
	if (was_for_group) {
		/* The probe's one answer stands for all such signals so far. */
		read_signals(supervisor);
		drop_held(supervisor, oldest.number);
	}
	if (program->ended) {
		if (is_stop(oldest.number) && supervisor->was_told_to_stop)
			fg_job_stop_recorder(oldest.number);
		return;
	}
	send_to_program(program->pid, &oldest, was_for_group);
	/* A program may take no notice of Ctrl-Z, and then its samples still need their readers. */
	if (was_for_group && oldest.number == SIGTSTP && !program->stop_signal)
		fg_job_signal_pipeline(SIGCONT);
}

/* The shell gives the terminal to the recorder's group, which a program such as bash or timeout has
 * left. */
static void pass_terminal_on(fg_supervisor *supervisor)
{
	fg_program *program = supervisor->program;
	const pid_t group = getpgid(program->pid), ours = getpgrp();

	if (group == ours || fg_job_foreground() != ours)
		return;
	const bool is_wanted = supervisor->owes_terminal || program->stop_signal == SIGTTIN ||
			       program->stop_signal == SIGTTOU ||
			       fg_job_waits_for_terminal(program->pid);

	if (!is_wanted || !fg_job_move_foreground(ours, group))
		return;
	supervisor->owes_terminal = false;
	program->stop_signal = 0;
	/* The shell's SIGCONT would be a second one. */
	drop_held(supervisor, SIGCONT);
	fg_signal_probe_saw(&supervisor->probe, SIGCONT);
	killpg(group, SIGCONT);
}

/* Where nobody would notice the stop, it is better to go on recording the program's children. */
static void stop_with_program(fg_supervisor *supervisor)
{
	fg_program *program = supervisor->program;
	const pid_t group = getpgid(program->pid);

	if (!supervisor->was_told_to_stop && !fg_job_is_controlled())
		return;
	supervisor->owes_terminal |= group != getpgrp() && group == fg_job_foreground();
	fg_job_signal_pipeline(SIGTSTP);
	fg_signal_probe_watch(&supervisor->probe, program->pid);
	fg_job_stop_recorder(program->stop_signal);
	fg_signal_probe_watch(&supervisor->probe, 0);
	fg_job_signal_pipeline(SIGCONT);
	program->stop_signal = 0;
}

static void signal_family_if_due(fg_supervisor *supervisor, double *time, int number)
{
	if (*time == 0 || fg_clock_seconds() < *time)
		return;
	*time = 0;
	supervisor->missed_descendants |=
		!fg_procfs_signal_family(supervisor->program->pid, number);
	supervisor->kill_at = number == SIGTERM ? fg_clock_seconds() + TIME_TO_EXIT : 0;
}

void fg_supervisor_attend(fg_supervisor *supervisor)
{
	fg_program *program = supervisor->program;

	read_signals(supervisor);
	if (!program)
		return;
	if (!program->ended && fg_program_has_ended(program))
		fg_job_move_foreground(program->pid, getpgrp());
	if (!program->ended)
		pass_terminal_on(supervisor);
	while (supervisor->held_count > 0 && supervisor->held[0].due <= fg_clock_seconds())
		relay_oldest(supervisor);
	if (program->ended)
		return;
	signal_family_if_due(supervisor, &supervisor->terminate_at, SIGTERM);
	signal_family_if_due(supervisor, &supervisor->kill_at, SIGKILL);
	if (program->stop_signal && supervisor->held_count == 0 && supervisor->kill_at == 0)
		stop_with_program(supervisor);
}

int fg_supervisor_timeout(const fg_supervisor *supervisor)
{
	const double now = fg_clock_seconds();
	double left = LONGEST_UNATTENDED;

	if (supervisor->held_count > 0)
		left = fmin(left, supervisor->held[0].due - now);
	if (supervisor->terminate_at > 0 && !supervisor->program->ended)
		left = fmin(left, supervisor->terminate_at - now);
	return (int)ceil(1000 * fmax(left, 0));
}

bool fg_supervisor_wait(fg_supervisor *supervisor, int fd)
{
	struct pollfd watched[] = {{fd, POLLIN, 0}, {supervisor->fd, POLLIN, 0}};

	poll(watched, FG_COUNT_OF(watched), fg_supervisor_timeout(supervisor));
	fg_supervisor_attend(supervisor);
	return watched[0].revents != 0;
}

bool fg_supervisor_wants_end(const fg_supervisor *supervisor)
{
	return supervisor->program ? supervisor->program->ended : supervisor->interrupts > 0;
}

void fg_supervisor_terminate_at(fg_supervisor *supervisor, double time)
{
	supervisor->terminate_at = time;
	supervisor->kill_at = 0;
}

void fg_supervisor_tell(const fg_supervisor *supervisor, const fg_notes *notes)
{
	if (supervisor->missed_descendants)
		fg_note(notes, "out of memory: processes that %s started may still be running",
			supervisor->program->name);
}
