#include "record/recording.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/destination.h"
#include "record/procfs.h"
#include "record/stream.h"
#include "record/summary.h"
#include "record/supervisor.h"

#define QUEUE_BUDGET ((size_t)384 << 20)
#define WRITE_AT ((size_t)64 << 10)
#define TICK_MILLISECONDS 50
#define DRAIN_NICENESS (-10)

typedef struct recording {
	const fg_recording_options *options;
	const fg_notes *notes;
	fg_program program;
	fg_supervisor supervisor;
	fg_sampler sampler;
	fg_binaries binaries;
	fg_runtimes runtimes;
	fg_regions regions;
	fg_deep deep;
	fg_drain drain;
	fg_queue queue;
	fg_summary summary;
	uint64_t stopped_at;
	bool timed_out;

	/* The writing thread has these until it signals `written`. */
	fg_transcriber transcriber;
	fg_destination destination;
	fg_buffer text;
	int written;
} recording;

static void *write_samples(void *context)
{
	recording *r = context;

	for (fg_queued *item, *next; (item = fg_queue_take(&r->queue));) {
		for (; item; item = next) {
			next = item->next;
			if (!r->destination.failure)
				fg_transcriber_add(&r->transcriber, &item->record);
			fg_queue_release(&r->queue, item);
			if (r->text.len >= WRITE_AT || !next)
				fg_destination_write(&r->destination, &r->text);
		}
	}
	eventfd_write(r->written, 1);
	return NULL;
}

static void drain_until_the_end(recording *r)
{
	double duration = r->options->duration, deadline = fg_now() + duration;

	while (!fg_supervisor_wants_end(&r->supervisor) && !r->destination.failure) {
		double left = duration > 0 ? (deadline - fg_now()) * 1000 : TICK_MILLISECONDS;

		r->timed_out = left <= 0;
		if (r->timed_out)
			return;
		fg_drain_wait(
			&r->drain, r->supervisor.fd,
			(uint64_t)(1e6 * (left < TICK_MILLISECONDS ? left : TICK_MILLISECONDS)));
		fg_drain_round(&r->drain);
		fg_supervisor_attend(&r->supervisor, 0);
	}
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static void stop_sampling(recording *r)
{
	fg_sampler_counts counts = fg_sampler_stop(&r->sampler);
	const struct rusage *usage = &r->program.usage;
	uint64_t system_time = nanoseconds(usage->ru_stime);

	r->stopped_at = fg_clock_now();
	fg_runtimes_stop(&r->runtimes);
	fg_drain_finish(&r->drain);
	r->summary = (fg_summary){
		.sampling = r->options->sampling,
		.losses = r->drain.losses,
		.events = counts.events,
		/* The counter misses set-user-ID programs, and the usage misses orphans. */
		.cpu_time = larger(counts.cpu_time, nanoseconds(usage->ru_utime) + system_time),
		.system_time = r->program.ended ? system_time : counts.cpu_time,
		.stack_copy_size = r->sampler.sample_attr.sample_stack_user,
		.kernel_denied = r->sampler.kernel_denied,
		.frame_pointers_only = !fg_arch_of_host(),
		.short_of_locked_memory = r->sampler.short_of_locked_memory,
	};
	r->summary.losses.in_rings = larger(r->drain.losses.in_rings, counts.lost_samples);
	r->summary.losses.changes = larger(r->drain.losses.changes, counts.lost_changes);
	/* A full disk is no reason to end the user's program, but a closed pipe is. */
	if (!r->destination.failure || r->destination.failure == EPIPE)
		fg_supervisor_terminate(&r->supervisor);
}

/* The reader may never read again, so a repeated request to stop must get through. */
static void await_writer(recording *r, pthread_t writer)
{
	struct pollfd done = {r->written, POLLIN, 0};
	int allowed = r->supervisor.interrupts ? r->supervisor.interrupts : 1;
	sigset_t none;

	while (poll(&done, 1, TICK_MILLISECONDS) <= 0) {
		fg_supervisor_attend(&r->supervisor, 0);
		if (r->supervisor.interrupts > allowed) {
			sigemptyset(&none);
			pthread_sigmask(SIG_SETMASK, &none, NULL);
			raise(r->supervisor.last_signal);
		}
	}
	pthread_join(writer, NULL);
}

static void await_program(recording *r)
{
	int interrupts = r->supervisor.interrupts;

	fg_supervisor_attend(&r->supervisor, r->program.ended ? 0 : TICK_MILLISECONDS);
	if (!r->program.ended && r->supervisor.kill_at == 0)
		fg_note(r->notes, "the recording has ended; waiting for %s (Ctrl-C kills it)",
			r->program.name);
	while (!r->program.ended) {
		if (r->supervisor.interrupts > interrupts)
			fg_procfs_signal_family(r->program.pid, SIGKILL);
		fg_supervisor_attend(&r->supervisor, TICK_MILLISECONDS);
	}
}

static fg_status conclude(recording *r, bool ended_by_itself, int *exit_code, fg_error *error)
{
	fg_summary *summary = &r->summary;

	fg_transcriber_finish(&r->transcriber, r->stopped_at);
	summary->score = r->transcriber.score;
	if (ended_by_itself && !r->supervisor.interrupts && !summary->losses.changes)
		summary->outliving = fg_tasks_process_count(&r->transcriber.resolver.tasks);
	fg_stream_end(&r->text, &summary->sampling.event,
		      summary->score.samples + summary->score.waits, fg_summary_lost(summary),
		      fg_summary_unsampled(summary));
	fg_destination_write(&r->destination, &r->text);
	fg_status status = fg_destination_finish(&r->destination, error);

	await_program(r);
	if (status != FG_OK)
		return status;
	if (r->timed_out)
		fg_note(r->notes, "%s was stopped after %g s", r->program.name,
			r->options->duration);
	else if (WIFSIGNALED(r->program.wait_status))
		fg_note(r->notes, "%s was ended by a signal: %s", r->program.name,
			strsignal(WTERMSIG(r->program.wait_status)));
	fg_summary_tell(summary, r->notes);
	fg_deep_tell(&r->deep, r->notes);
	if (r->options->sampling.wall)
		fg_waits_tell(&r->transcriber.waits, r->drain.sleepers.refusals, r->notes);
	fg_regions_tell(&r->regions, r->notes);
	fg_runtimes_tell(&r->runtimes, r->notes);
	*exit_code = r->timed_out ? 0 : fg_program_exit_code(&r->program);
	return FG_OK;
}

/* The first samples can come before the kernel has announced the program's name. */
static void name_program(recording *r)
{
	fg_record name = {.kind = FG_RECORD_RENAME, .pid = r->program.pid, .tid = r->program.pid};

	snprintf(name.comm, sizeof name.comm, "%s",
		 fg_str_basename(fg_str_of(r->program.name)).data);
	fg_transcriber_add(&r->transcriber, &name);
}

static fg_status record(recording *r, int *exit_code, fg_error *error)
{
	pthread_t writer;

	r->transcriber.resolver.jit = r->runtimes.jit;
	fg_regions_start(&r->regions);
	fg_transcriber_start(&r->transcriber);
	name_program(r);
	if (r->written < 0 || pthread_create(&writer, NULL, write_samples, r) != 0) {
		fg_program_cancel(&r->program);
		fg_destination_discard(&r->destination);
		return fg_fail(error, FG_NO_MEMORY, "cannot start a thread");
	}
	/* On Linux this is for the calling thread alone, and it works only with privilege. */
	setpriority(PRIO_PROCESS, 0, DRAIN_NICENESS);
	int failure = fg_program_start(&r->program, error);

	if (!failure)
		drain_until_the_end(r);
	if (failure) {
		fg_queue_close(&r->queue);
		pthread_join(writer, NULL);
		fg_destination_discard(&r->destination);
		*exit_code = failure;
		return FG_IO_FAILED;
	}
	bool ended_by_itself = r->program.ended;

	stop_sampling(r);
	await_writer(r, writer);
	return conclude(r, ended_by_itself, exit_code, error);
}

/* Every binary is held open. */
static void allow_many_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static fg_status prepare(recording *r, fg_error *error)
{
	const fg_recording_options *options = r->options;
	char **command = options->command;
	fg_status status = fg_regions_open(&r->regions, &options->regions, false, error);

	if (status == FG_OK)
		status = fg_runtimes_open(&r->runtimes, &options->runtimes, options->lines,
					  &command, error);
	if (status == FG_OK)
		status = fg_program_prepare(&r->program, command, r->destination.is_standard_output,
					    error);
	if (status != FG_OK)
		return status;
	allow_many_files();
	status = fg_supervisor_open(&r->supervisor, &r->program, error);
	if (status == FG_OK)
		status = fg_sampler_open(&r->sampler, &r->options->sampling, r->program.pid, error);
	if (status != FG_OK)
		fg_program_cancel(&r->program);
	return status;
}

fg_status fg_recording_run(const fg_recording_options *options, const fg_notes *notes,
			   int *exit_code, fg_error *error)
{
	recording r = {
		.options = options,
		.notes = notes,
		.supervisor = {.fd = -1},
		.binaries = {.options = {.debug_root = "/usr/lib/debug",
					 .inlines = options->inlines,
					 .lines = options->lines}},
		.drain = {.sampler = &r.sampler,
			  .binaries = &r.binaries,
			  .queue = &r.queue,
			  .runtimes = &r.runtimes,
			  .regions = &r.regions,
			  .deep = &r.deep},
		.regions = {.fd = -1},
		.deep = {.options = &options->sampling.deep},
		.queue = FG_QUEUE_WITH_BUDGET(QUEUE_BUDGET),
		.transcriber = {.sampling = &options->sampling,
				.regions = &r.regions,
				.deep = &r.deep,
				.out = &r.text,
				.resolver = {.arch = fg_arch_of_host(),
					     .kallsyms = "/proc/kallsyms",
					     .lines = options->lines},
				.offsets = options->offsets},
	};
	fg_status status = fg_destination_open(&r.destination, options->output, error);

	*exit_code = FG_EXIT_RECORDER_FAILED;
	if (status != FG_OK)
		return status;
	r.written = eventfd(0, EFD_CLOEXEC);
	status = prepare(&r, error);
	if (status == FG_OK)
		status = record(&r, exit_code, error);
	else
		fg_destination_discard(&r.destination);
	close(r.written);
	fg_buffer_free(&r.text);
	fg_transcriber_free(&r.transcriber);
	fg_binaries_free(&r.binaries);
	fg_runtimes_close(&r.runtimes);
	fg_regions_close(&r.regions);
	fg_deep_free(&r.deep);
	fg_sampler_close(&r.sampler);
	fg_supervisor_close(&r.supervisor);
	return status;
}
