#include "record/ending.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "lib/base/clock.h"
#include "lib/cli/interrupt.h"
#include "record/stream.h"

#define STUCK_AFTER 2.0 /* Seconds without progress. */

static void stop_sampling(fg_recording *r)
{
	fg_runtimes_stop(&r->runtimes);

	fg_source_counts counts = fg_drain_finish(&r->drain);
	const uint64_t system_time = fg_target_system_time(&r->target, counts.cpu_time);

	fg_regions_stop(&r->regions);
	/* The counter misses set-user-ID programs, and the usage misses orphans. */
	counts.cpu_time = MAX(counts.cpu_time, fg_program_cpu_time(&r->target.program));
	r->summary = (fg_summary){
		.sampling = r->options->sampling,
		.limits = r->source->limits,
		.counts = counts,
		.dropped_samples = r->drain.dropped_samples,
		.dropped_side_band = r->drain.dropped_side_band,
		.system_time = system_time,
		.frame_pointers_only = !fg_arch_of_host(),
	};
}

/* The reader may never read again, so an interrupt must get through. It does not while the program
 * is there to take it, or while the writer makes progress. */
static void await_writer(fg_recording *r)
{
	fg_supervisor *supervisor = &r->supervisor;
	double last_progress = fg_clock_seconds();
	size_t queued = r->queue.bytes;

	for (int seen = supervisor->interrupts; !fg_supervisor_wait(supervisor, r->written);
	     seen = supervisor->interrupts) {
		if (queued != r->queue.bytes || (r->program && !r->program->ended))
			last_progress = fg_clock_seconds();
		else if (supervisor->interrupts > seen &&
			 fg_clock_seconds() > last_progress + STUCK_AFTER)
			fg_interrupt_die_of(supervisor->last_interrupt);
		queued = r->queue.bytes;
	}
	pthread_join(r->writer, NULL);
}

static void await_program(fg_recording *r)
{
	if (!r->program->ended)
		fg_supervisor_wait(&r->supervisor, -1);
	if (!r->program->ended && r->destination.failure)
		fg_note(r->notes, "the recording has failed (%s); waiting for %s to end",
			strerror(r->destination.failure), r->program->name);
	while (!r->program->ended)
		fg_supervisor_wait(&r->supervisor, -1);
	fg_supervisor_tell(&r->supervisor, r->notes);
}

static void tell_how_program_ended(const fg_recording *r)
{
	if (r->timed_out)
		fg_note(r->notes, "%s was stopped after %g s", r->program->name,
			r->options->duration);
	else if (WIFSIGNALED(r->program->wait_status))
		fg_program_tell_signal(r->program, r->notes);
	else if (WEXITSTATUS(r->program->wait_status) != 0)
		fg_note(r->notes, "%s exited with status %d", r->program->name,
			WEXITSTATUS(r->program->wait_status));
}

static fg_status conclude(fg_recording *r, bool ended_by_itself, int *exit_code, fg_error *error)
{
	fg_summary *summary = &r->summary;

	fg_transcriber_finish(&r->transcriber, summary->counts.stopped_at);
	summary->score = r->transcriber.score;
	/* A thread that was sampled twice was counted twice. */
	uint64_t *counted = fg_event_is_clock(&summary->sampling.event) ? &summary->counts.cpu_time
									: &summary->counts.events;

	*counted = MAX(*counted, r->overlap.dropped) - r->overlap.dropped;
	if (ended_by_itself && !r->supervisor.interrupts && !summary->counts.lost_side_band &&
	    !summary->dropped_side_band)
		summary->outliving = fg_tasks_process_count(&r->transcriber.resolver.tasks);
	fg_binaries_write_build_ids(&r->binaries, &r->text);
	fg_stream_end(&r->text, &summary->sampling.event,
		      summary->score.samples + summary->score.waits, fg_summary_lost(summary),
		      fg_summary_unsampled(summary));
	fg_destination_write(&r->destination, &r->text);
	fg_status status = fg_destination_finish(&r->destination, error);

	if (r->program)
		await_program(r);
	if (status != FG_OK)
		return status;
	if (r->program)
		tell_how_program_ended(r);
	fg_summary_tell(summary, r->notes);
	if (r->ran_short)
		r->binaries.shortage = ENOMEM;
	fg_binaries_tell(&r->binaries, r->notes);
	if (r->options->sampling.wall)
		fg_waits_tell(&r->transcriber.waits, r->drain.sleepers.refusals, r->notes);
	fg_regions_tell(&r->regions, r->notes);
	fg_runtimes_tell(&r->runtimes, r->notes);
	*exit_code = r->program && !r->timed_out ? fg_program_exit_code(r->program) : 0;
	return FG_OK;
}

fg_status fg_recording_end(fg_recording *r, int *exit_code, fg_error *error)
{
	bool ended_by_itself = r->target.program.ended;

	stop_sampling(r);
	if (r->program)
		fg_supervisor_terminate_at(&r->supervisor, r->deadline);
	await_writer(r);
	return conclude(r, ended_by_itself, exit_code, error);
}
