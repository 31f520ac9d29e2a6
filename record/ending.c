#include "record/ending.h"

#include <errno.h>
#include <sys/wait.h>

#include "lib/base/clock.h"
#include "lib/cli/interrupt.h"
#include "record/stream.h"

#define STUCK_AFTER 2.0 /* Seconds without progress. */

static uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static void stop_sampling(fg_recording *r)
{
	fg_sampler_counts counts = fg_sampler_stop(&r->sampler);

	r->stopped_at = fg_clock_now();
	fg_runtimes_stop(&r->runtimes);
	fg_drain_finish(&r->drain);
	fg_regions_stop(&r->regions);
	r->summary = (fg_summary){
		.sampling = r->options->sampling,
		.losses = r->drain.losses,
		.events = counts.events,
		/* The counter misses set-user-ID programs, and the usage misses orphans. */
		.cpu_time = larger(counts.cpu_time, fg_program_cpu_time(&r->program)),
		.system_time = r->attached	  ? fg_targets_system_time(&r->targets)
			       : r->program.ended ? fg_program_system_time(&r->program)
						  : counts.cpu_time,
		.stack_copy_size = r->sampler.sample_attr.sample_stack_user,
		.kernel_denied = r->sampler.kernel_denied,
		.samples_switches = r->sampler.switch_ring_size > 0,
		.frame_pointers_only = !fg_arch_of_host(),
		.short_of_locked_memory = r->sampler.short_of_locked_memory,
	};
	r->summary.losses.in_rings = larger(r->drain.losses.in_rings, counts.lost_samples);
	r->summary.losses.changes = larger(r->drain.losses.changes, counts.lost_changes);
}

/* The reader may never read again, so an interrupt must get through. It does not while the program
 * is there to take it, or while the writer makes progress. */
static void await_writer(fg_recording *r, pthread_t writer)
{
	fg_supervisor *supervisor = &r->supervisor;
	double last_progress = fg_now();
	size_t queued = r->queue.bytes;

	for (int seen = supervisor->interrupts; !fg_supervisor_wait(supervisor, r->written);
	     seen = supervisor->interrupts) {
		if (queued != r->queue.bytes || (!r->attached && !r->program.ended))
			last_progress = fg_now();
		else if (supervisor->interrupts > seen && fg_now() > last_progress + STUCK_AFTER)
			fg_interrupt_die_of(supervisor->last_interrupt);
		queued = r->queue.bytes;
	}
	pthread_join(writer, NULL);
}

static void await_program(fg_recording *r)
{
	if (!r->program.ended)
		fg_supervisor_wait(&r->supervisor, -1);
	if (!r->program.ended && r->destination.failure)
		fg_note(r->notes, "the recording has failed (%s); waiting for %s to end",
			strerror(r->destination.failure), r->program.name);
	while (!r->program.ended)
		fg_supervisor_wait(&r->supervisor, -1);
	fg_supervisor_tell(&r->supervisor, r->notes);
}

static fg_status conclude(fg_recording *r, bool ended_by_itself, int *exit_code, fg_error *error)
{
	fg_summary *summary = &r->summary;

	fg_transcriber_finish(&r->transcriber, r->stopped_at);
	summary->score = r->transcriber.score;
	/* A thread that was sampled twice was counted twice. */
	uint64_t *counted =
		fg_event_is_clock(&summary->sampling.event) ? &summary->cpu_time : &summary->events;

	*counted = larger(*counted, r->overlap.dropped) - r->overlap.dropped;
	if (ended_by_itself && !r->supervisor.interrupts && !summary->losses.changes)
		summary->outliving = fg_tasks_process_count(&r->transcriber.resolver.tasks);
	fg_stream_end(&r->text, &summary->sampling.event,
		      summary->score.samples + summary->score.waits, fg_summary_lost(summary),
		      fg_summary_unsampled(summary));
	fg_destination_write(&r->destination, &r->text);
	fg_status status = fg_destination_finish(&r->destination, error);

	if (!r->attached)
		await_program(r);
	if (status != FG_OK)
		return status;
	if (r->timed_out && !r->attached)
		fg_note(r->notes, "%s was stopped after %g s", r->program.name,
			r->options->duration);
	else if (WIFSIGNALED(r->program.wait_status))
		fg_program_tell_signal(&r->program, r->notes);
	else if (WEXITSTATUS(r->program.wait_status) != 0)
		fg_note(r->notes, "%s exited with status %d", r->program.name,
			WEXITSTATUS(r->program.wait_status));
	fg_summary_tell(summary, r->notes);
	if (r->memory.ran_short)
		r->binaries.shortage = ENOMEM;
	fg_binaries_tell(&r->binaries, r->notes);
	if (r->options->sampling.wall)
		fg_waits_tell(&r->transcriber.waits, r->drain.sleepers.refusals, r->notes);
	fg_regions_tell(&r->regions, r->notes);
	fg_runtimes_tell(&r->runtimes, r->notes);
	*exit_code = r->timed_out || r->attached ? 0 : fg_program_exit_code(&r->program);
	return FG_OK;
}

fg_status fg_recording_end(fg_recording *r, pthread_t writer, int *exit_code, fg_error *error)
{
	bool ended_by_itself = r->program.ended;

	stop_sampling(r);
	if (!r->attached)
		fg_supervisor_terminate_at(&r->supervisor, r->deadline);
	await_writer(r, writer);
	return conclude(r, ended_by_itself, exit_code, error);
}
