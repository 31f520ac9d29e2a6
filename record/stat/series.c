#include "record/stat/series.h"

#include <inttypes.h>

#include "lib/base/clock.h"
#include "lib/cli/startup.h"
#include "record/stat/visits.h"
#include "record/target/supervisor.h"

typedef struct series {
	const fg_series_options *options;
	fg_count_results *results;
	const fg_notes *notes;
	fg_program program; /* Of the present run. */
	fg_supervisor supervisor;
	fg_visit_troubles troubles;
	bool stopped, timed_out, lost_sight;
} series;

typedef struct counted_run {
	fg_region_channel channel;
	fg_program *program;
	fg_supervisor *supervisor;
	fg_counters counters;
	fg_visits visits;
	fg_part_counts whole;
	bool timed_out;
} counted_run;

static void await_end(counted_run *r, double duration)
{
	fg_supervisor_terminate_at(r->supervisor, duration > 0 ? fg_clock_seconds() + duration : 0);
	while (!r->program->ended) {
		fg_supervisor_wait(r->supervisor, r->channel.is_open ? r->channel.fd : -1);
		fg_region_channel_read(&r->channel, fg_visits_mark, &r->visits);
	}
	r->timed_out = duration > 0 && r->supervisor->terminate_at == 0;
	fg_supervisor_terminate_at(r->supervisor, 0);
}

/* The kernel takes the counters off a process that gains privileges. A counter is enabled for as
 * long as its tasks are on a CPU, so their usage shows the gap. */
static bool has_lost_sight(const counted_run *r)
{
	const fg_count_plan *plan = r->counters.plan;
	const uint64_t used = fg_program_cpu_time(r->program), slack = 50000000;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->counts[i].source == FG_COUNT_FROM_COUNTER)
			return used > 2 * r->whole.readings[i].enabled + slack;
	return false;
}

/* Returns 0, or the exit code that tells why the program could not be run. */
static int measure(counted_run *r, double duration, fg_error *error)
{
	const fg_count_plan *plan = r->counters.plan;
	const struct rusage *usage = &r->program->usage;
	fg_counter_value before[FG_MOST_COUNTERS];

	fg_counters_read(&r->counters, before);
	uint64_t began_at = fg_clock_now();
	int failure = fg_program_start(r->program, error);

	if (failure)
		return failure;
	await_end(r, duration);
	r->whole.elapsed = fg_clock_now() - began_at;
	fg_counters_read(&r->counters, r->whole.readings);
	fg_visits_end(&r->visits, began_at + r->whole.elapsed);
	for (size_t i = 0; i < plan->count; i++) {
		if (plan->counts[i].source != FG_COUNT_FROM_SCHEDULER)
			continue;
		r->whole.readings[i] = fg_reading_exact(
			(uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw) - before[i].value);
	}
	return 0;
}

static void tell_of_stop(const series *s, const counted_run *r)
{
	uint64_t done = s->results->runs;

	if (!r->timed_out)
		fg_program_tell_signal(r->program, s->notes);
	if (s->options->repeat > 1)
		fg_note(s->notes,
			"run %" PRIu64 " of %" PRIu64 " %s (status %d); the counts are %s",
			done + 1, s->options->repeat,
			r->supervisor->interrupts ? "was interrupted" : "failed",
			fg_exit_code_in_shell(s->results->exit_code),
			done ? "those of the runs before it" : "its own");
}

static fg_status conclude(series *s, const counted_run *r, fg_error *error)
{
	fg_count_results *results = s->results;

	results->exit_code = r->timed_out ? 0 : fg_program_exit_code(r->program);
	/* A series that was cut short must not pass for a whole one. */
	if (results->exit_code == 0 && r->supervisor->interrupts && s->options->repeat > 1)
		results->exit_code = -r->supervisor->last_interrupt;
	s->timed_out |= r->timed_out;
	s->lost_sight |= has_lost_sight(r);
	s->stopped = results->exit_code != 0 || r->supervisor->interrupts > 0;
	if (s->stopped)
		tell_of_stop(s, r);
	if (s->stopped && results->runs > 0)
		return FG_OK;
	if (!r->visits.out_of_memory && fg_count_results_add(results, FG_STR(""), &r->whole) &&
	    fg_visits_add_to(&r->visits, results))
		return FG_OK;
	results->exit_code = FG_EXIT_RECORDER_FAILED;
	return fg_fail_memory(error);
}

/* A program that is not yet running cannot act on Ctrl-C or Ctrl-Z. */
static void attend_between_runs(fg_supervisor *supervisor)
{
	fg_supervisor_attend(supervisor);
	while (supervisor->was_told_to_stop && supervisor->held_count > 0)
		fg_supervisor_wait(supervisor, -1);
}

static fg_status run_prepared(series *s, counted_run *r, fg_error *error)
{
	fg_status status = r->supervisor->program
				   ? FG_OK
				   : fg_supervisor_open(r->supervisor, r->program, error);

	/* Each thread in a region takes a descriptor for each event. */
	fg_file_limit_raise();
	if (status == FG_OK)
		status = fg_counters_open(&r->counters, s->results->plan, r->program->pid,
					  FG_COUNT_COMMAND, error);
	if (status == FG_OK)
		attend_between_runs(r->supervisor);
	if (status == FG_OK && r->supervisor->interrupts) {
		s->results->exit_code = -r->supervisor->last_interrupt;
		s->stopped = true;
		fg_note(s->notes, "interrupted after %" PRIu64 " of %" PRIu64 " runs",
			s->results->runs, s->options->repeat);
	}
	if (status != FG_OK || s->stopped) {
		fg_program_cancel(r->program);
		return status;
	}
	int failure = measure(r, s->options->duration, error);

	if (!failure)
		return conclude(s, r, error);
	s->results->exit_code = failure;
	return FG_IO_FAILED;
}

/* The channel is new too, so that a process left by one run cannot speak in the next. */
static fg_status run_once(series *s, fg_error *error)
{
	const fg_series_options *options = s->options;
	counted_run r = {.program = &s->program,
			 .supervisor = &s->supervisor,
			 .visits = {.command = &r.counters, .troubles = &s->troubles}};
	fg_status status = FG_OK;

	s->results->exit_code = FG_EXIT_RECORDER_FAILED;
	if (options->regions)
		status = fg_region_channel_open(&r.channel, true, error);
	if (status == FG_OK)
		status = fg_program_prepare(r.program, options->command, options->output_to_stderr,
					    error);
	if (status == FG_OK)
		status = run_prepared(s, &r, error);
	fg_region_channel_close(&r.channel);
	fg_region_channel_tell(&r.channel, s->notes);
	fg_visits_free(&r.visits);
	fg_counters_close(&r.counters);
	return status;
}

fg_status fg_series_run(const fg_series_options *options, fg_count_results *results,
			const fg_notes *notes, fg_error *error)
{
	series s = {
		.options = options, .results = results, .notes = notes, .supervisor = {.fd = -1}};
	fg_status status = FG_OK;

	while (status == FG_OK && !s.stopped && results->runs < options->repeat) {
		status = run_once(&s, error);
		attend_between_runs(&s.supervisor);
	}
	fg_supervisor_tell(&s.supervisor, notes);
	fg_supervisor_close(&s.supervisor);
	if (s.timed_out)
		fg_note(notes, "%s was stopped after %g s", options->command[0], options->duration);
	if (s.lost_sight)
		fg_note(notes, "the counters saw under half of the command's CPU time. They do not "
			       "follow set-user-ID programs, such as sudo");
	fg_visit_troubles_tell(&s.troubles, notes);
	return status;
}
