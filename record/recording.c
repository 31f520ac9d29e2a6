#include "record/recording.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/cli/crash_guard.h"
#include "lib/cli/file_limit.h"
#include "lib/cli/interrupt.h"
#include "record/attach.h"
#include "record/ending.h"

#define QUEUE_BUDGET ((size_t)384 << 20)
#define WRITE_AT ((size_t)64 << 10)
#define DRAIN_NICENESS (-10)

static void transcribe(void *transcriber, const fg_record *record)
{
	fg_transcriber_add(transcriber, record);
}

static void write_record(fg_recording *r, const fg_record *record)
{
	if (r->attached)
		fg_overlap_filter(&r->overlap, record, transcribe, &r->transcriber);
	else
		fg_transcriber_add(&r->transcriber, record);
	r->text.failed |= r->overlap.failed;
}

static void write_queued(void *context)
{
	fg_recording *r = context;

	for (fg_queued *item, *next; (item = fg_queue_take(&r->queue));) {
		for (; item; item = next) {
			next = item->next;
			if (!r->destination.failure)
				write_record(r, &item->record);
			fg_memory_guard_look(&r->memory);
			fg_queue_release(&r->queue, item);
			if (r->text.len >= WRITE_AT || !next)
				fg_destination_write(&r->destination, &r->text);
		}
	}
}

static void *write_samples(void *context)
{
	fg_recording *r = context;

	/* Not earlier, or the program would not inherit these signals as they were. */
	fg_crash_guard_start();
	if (!fg_memory_guard_run(&r->memory, write_queued, r)) {
		fg_destination_write(&r->destination, &r->text);
		r->destination.failure = ENOMEM;
	}
	eventfd_write(r->written, 1);
	return NULL;
}

static void drain_until_the_end(fg_recording *r)
{
	if (r->options->duration > 0)
		r->deadline = fg_now() + r->options->duration;
	while (!fg_supervisor_wants_end(&r->supervisor) && !r->destination.failure) {
		const double left = r->deadline > 0 ? (r->deadline - fg_now()) * 1000 : INFINITY;

		r->timed_out = left <= 0;
		if (r->timed_out)
			return;
		fg_drain_wait(&r->drain, r->supervisor.fd,
			      (uint64_t)(1e6 * fmin(left, fg_supervisor_timeout(&r->supervisor))));
		fg_drain_round(&r->drain);
		fg_supervisor_attend(&r->supervisor);
		if (r->attached && fg_targets_have_ended(&r->targets))
			return;
		if (r->attached)
			fg_destination_check(&r->destination);
	}
}

/* The first samples can come before the kernel has announced the program's name. */
static void name_program(fg_recording *r)
{
	fg_record name = {.kind = FG_RECORD_RENAME, .pid = r->program.pid, .tid = r->program.pid};

	snprintf(name.comm, sizeof name.comm, "%s",
		 fg_str_basename(fg_str_of(r->program.name)).data);
	fg_transcriber_add(&r->transcriber, &name);
}

static void start_attached(fg_recording *r)
{
	for (size_t i = 0; i < r->targets.count; i++)
		r->drain.tasks += r->targets.items[i].threads;
	fg_relief_staff(&r->drain.relief, &r->sampler, r->drain.tasks);
	fg_sampler_start(&r->sampler);
	if (!fg_attach_describe(&r->targets, r->overlap.attached_at, r->options->sampling.wall,
				fg_drain_hold, &r->drain))
		fg_note(r->notes, "out of memory: some threads lack their names and present waits");
	if (r->options->duration == 0)
		fg_note(r->notes, "attached; Ctrl-C ends the recording");
}

static fg_status record(fg_recording *r, int *exit_code, fg_error *error)
{
	pthread_t writer;

	r->transcriber.resolver.jit = r->runtimes.jit;
	fg_regions_start(&r->regions);
	fg_transcriber_start(&r->transcriber);
	r->transcriber.waits.delayed_until = r->regions.since;
	r->transcriber.waits.samples_switches = r->sampler.switch_ring_size > 0;
	if (r->attached)
		r->overlap.attached_at = fg_clock_now();
	else
		name_program(r);
	const int problem = pthread_create(&writer, NULL, write_samples, r);

	if (problem) {
		if (!r->attached)
			fg_program_cancel(&r->program);
		fg_destination_discard(&r->destination);
		return fg_fail(error, FG_NO_MEMORY, "cannot start a thread: %s",
			       problem == EAGAIN
				       ? "out of memory, or too many processes (`ulimit -u`)"
				       : strerror(problem));
	}
	/* On Linux this is for the calling thread alone, and it works only with privilege. */
	setpriority(PRIO_PROCESS, 0, DRAIN_NICENESS);
	const int failure = r->attached ? 0 : fg_program_start(&r->program, error);

	if (failure) {
		fg_queue_close(&r->queue);
		pthread_join(writer, NULL);
		fg_destination_discard(&r->destination);
		*exit_code = failure;
		return FG_IO_FAILED;
	}
	if (r->attached)
		start_attached(r);
	drain_until_the_end(r);
	return fg_recording_end(r, writer, exit_code, error);
}

static fg_status open_sampler(fg_recording *r, fg_error *error)
{
	const fg_recording_options *options = r->options;
	fg_status status =
		r->attached ? fg_targets_find(&r->targets, &options->targets, error) : FG_OK;

	if (status == FG_OK)
		status =
			fg_supervisor_open(&r->supervisor, r->attached ? NULL : &r->program, error);
	if (status != FG_OK)
		return status;
	return r->attached
		       ? fg_attach(&r->sampler, &options->sampling, &r->targets, error)
		       : fg_sampler_open(&r->sampler, &options->sampling, r->program.pid, error);
}

static fg_status prepare(fg_recording *r, fg_error *error)
{
	const fg_recording_options *options = r->options;
	char **command = r->attached ? NULL : options->command;
	fg_status status = fg_regions_open(&r->regions, &options->regions, r->attached, error);

	if (status == FG_OK)
		status = fg_runtimes_open(&r->runtimes, &options->runtimes, options->lines,
					  &command, error);
	if (status == FG_OK && !r->attached)
		status = fg_program_prepare(&r->program, command, r->destination.is_standard_output,
					    error);
	if (status != FG_OK)
		return status;
	/* After the fork, so that the program keeps the limit that it was given. */
	fg_file_limit_raise();
	status = open_sampler(r, error);
	if (status != FG_OK && !r->attached)
		fg_program_cancel(&r->program);
	return status;
}

fg_status fg_recording_run(const fg_recording_options *options, const fg_notes *notes,
			   int *exit_code, fg_error *error)
{
	fg_recording r = {
		.options = options,
		.notes = notes,
		.attached = fg_targets_are_given(&options->targets),
		.supervisor = {.fd = -1},
		.binaries = {.options = {.debug_root = "/usr/lib/debug",
					 .inlines = options->inlines,
					 .lines = options->lines,
					 .out_of_memory = fg_memory_guard_give_up}},
		.drain = {.sampler = &r.sampler,
			  .binaries = &r.binaries,
			  .queue = &r.queue,
			  .runtimes = &r.runtimes,
			  .regions = &r.regions},
		.regions = {.fd = -1},
		.queue = FG_QUEUE_WITH_BUDGET(QUEUE_BUDGET),
		.transcriber = {.sampling = &options->sampling,
				.regions = &r.regions,
				.out = &r.text,
				.resolver = {.arch = fg_arch_of_host(),
					     .lines = options->lines},
				.offsets = options->offsets},
	};
	fg_status status =
		fg_destination_open(&r.destination, options->output, options->command, error);

	*exit_code = FG_EXIT_RECORDER_FAILED;
	if (status != FG_OK)
		return status;
	fg_interrupt_shield_readers(r.destination.output.fd);
	r.written = eventfd(0, EFD_CLOEXEC);
	status = r.written < 0 ? fg_fail(error, FG_IO_FAILED, "cannot start recording: %s",
					 strerror(errno))
			       : prepare(&r, error);
	if (status == FG_OK)
		status = record(&r, exit_code, error);
	else
		fg_destination_discard(&r.destination);
	close(r.written);
	fg_buffer_free(&r.text);
	fg_transcriber_free(&r.transcriber);
	if (!r.memory.ran_short)
		fg_binaries_free(&r.binaries);
	fg_runtimes_close(&r.runtimes);
	fg_regions_close(&r.regions);
	fg_sampler_close(&r.sampler);
	fg_overlap_free(&r.overlap);
	fg_targets_close(&r.targets);
	fg_supervisor_close(&r.supervisor);
	return status;
}
