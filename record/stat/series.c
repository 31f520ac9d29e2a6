#include "record/stat/series.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/cli/file_limit.h"
#include "record/stat/visits.h"
#include "record/supervisor.h"

/* The requests to stop come first. */
static const int changed_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE, SIGXFSZ};
#define REQUEST_COUNT 4

/* What a run changes in this process, and the next run's program must not inherit. */
typedef struct heritage {
	struct sigaction actions[FG_COUNT_OF(changed_signals)];
	sigset_t mask;
	struct rlimit files;
} heritage;

typedef struct series {
	const fg_series_options *options;
	fg_count_results *results;
	const fg_notes *notes;
	heritage heritage;
	fg_visit_troubles troubles;
	bool stopped, timed_out, lost_sight;
} series;

typedef struct run {
	fg_region_channel channel;
	fg_program program;
	fg_supervisor supervisor;
	fg_counters counters;
	fg_visits visits;
	fg_part_counts whole;
	bool timed_out;
} run;

/* A request to stop that came between two runs, when no supervisor was listening. */
static volatile sig_atomic_t request_between_runs;

static void remember_request(int number)
{
	request_between_runs = number;
}

static void save_heritage(heritage *saved)
{
	for (size_t i = 0; i < FG_COUNT_OF(changed_signals); i++)
		sigaction(changed_signals[i], NULL, &saved->actions[i]);
	pthread_sigmask(SIG_SETMASK, NULL, &saved->mask);
	getrlimit(RLIMIT_NOFILE, &saved->files);
}

/* Unlike a blocked signal, a handler is not passed on through exec. */
static void restore_heritage(const heritage *saved, bool catch_requests)
{
	const struct sigaction catching = {.sa_handler = remember_request, .sa_flags = SA_RESTART};

	for (size_t i = 0; i < FG_COUNT_OF(changed_signals); i++) {
		bool caught = catch_requests && i < REQUEST_COUNT &&
			      saved->actions[i].sa_handler != SIG_IGN;

		sigaction(changed_signals[i], caught ? &catching : &saved->actions[i], NULL);
	}
	pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
	setrlimit(RLIMIT_NOFILE, &saved->files);
}

static void await_end(run *r, double duration)
{
	struct pollfd watched[] = {{r->supervisor.fd, POLLIN, 0},
				   {r->channel.is_open ? r->channel.fd : -1, POLLIN, 0}};
	double deadline = duration > 0 ? fg_now() + duration : INFINITY;
	int interrupts_when_told = -1;

	while (!r->program.ended) {
		double left = interrupts_when_told < 0 ? (deadline - fg_now()) * 1000 : INFINITY;

		r->timed_out |= left <= 0;
		if (interrupts_when_told < 0 &&
		    (r->timed_out || fg_supervisor_wants_end(&r->supervisor))) {
			fg_supervisor_terminate(&r->supervisor);
			interrupts_when_told = r->supervisor.interrupts;
		}
		if (interrupts_when_told >= 0 && r->supervisor.interrupts > interrupts_when_told)
			fg_supervisor_kill(&r->supervisor);
		poll(watched, 2, (int)ceil(fmin(fmax(left, 0), FG_TICK_MILLISECONDS)));
		fg_supervisor_attend(&r->supervisor, 0);
		fg_region_channel_read(&r->channel, fg_visits_mark, &r->visits);
	}
}

/* The kernel takes the counters off a process that gains privileges. A counter is enabled for as
 * long as its tasks are on a CPU, so their usage shows the gap. */
static bool has_lost_sight(const run *r)
{
	const fg_count_plan *plan = r->counters.plan;
	const uint64_t used = fg_program_cpu_time(&r->program), slack = 50000000;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->counts[i].source == FG_COUNT_FROM_COUNTER)
			return used > 2 * r->whole.readings[i].enabled + slack;
	return false;
}

/* Returns 0, or the exit code that tells why the program could not be run. */
static int measure(run *r, double duration, fg_error *error)
{
	const fg_count_plan *plan = r->counters.plan;
	const struct rusage *usage = &r->program.usage;
	fg_reading before[FG_MOST_COUNTERS];

	fg_counters_read(&r->counters, before);
	uint64_t began_at = fg_clock_now();
	int failure = fg_program_start(&r->program, error);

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

static void tell_of_stop(const series *s, const run *r)
{
	uint64_t done = s->results->runs;

	if (!r->timed_out)
		fg_program_tell_signal(&r->program, s->notes);
	if (s->options->repeat > 1)
		fg_note(s->notes,
			"run %" PRIu64 " of %" PRIu64 " %s (status %d); the counts are %s",
			done + 1, s->options->repeat,
			r->supervisor.interrupts ? "was interrupted" : "failed",
			s->results->exit_code, done ? "those of the runs before it" : "its own");
}

static fg_status conclude(series *s, const run *r, fg_error *error)
{
	fg_count_results *results = s->results;

	results->exit_code = r->timed_out ? 0 : fg_program_exit_code(&r->program);
	/* A series that was cut short must not pass for a whole one. */
	if (results->exit_code == 0 && r->supervisor.interrupts && s->options->repeat > 1)
		results->exit_code = FG_EXIT_SIGNAL_BASE + r->supervisor.last_signal;
	s->timed_out |= r->timed_out;
	s->lost_sight |= has_lost_sight(r);
	s->stopped = results->exit_code != 0 || r->supervisor.interrupts > 0;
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

static fg_status run_prepared(series *s, run *r, fg_error *error)
{
	fg_status status = fg_supervisor_open(&r->supervisor, &r->program, error);

	/* Each thread in a region takes a descriptor for each event. */
	fg_file_limit_raise();
	if (status == FG_OK)
		status = fg_counters_open(&r->counters, s->results->plan, r->program.pid,
					  FG_COUNT_COMMAND, error);
	/* A child that is still held would not pass a request on to the program that it becomes. */
	if (status == FG_OK)
		fg_supervisor_attend(&r->supervisor, 0);
	int request = request_between_runs ? request_between_runs : r->supervisor.last_signal;

	if (status == FG_OK && request) {
		s->results->exit_code = FG_EXIT_SIGNAL_BASE + request;
		s->stopped = true;
		fg_note(s->notes, "interrupted after %" PRIu64 " of %" PRIu64 " runs",
			s->results->runs, s->options->repeat);
	}
	if (status != FG_OK || s->stopped) {
		fg_program_cancel(&r->program);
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
	run r = {.supervisor = {.fd = -1},
		 .visits = {.command = &r.counters, .troubles = &s->troubles}};
	fg_status status = FG_OK;

	restore_heritage(&s->heritage, true);
	s->results->exit_code = FG_EXIT_RECORDER_FAILED;
	if (options->regions)
		status = fg_region_channel_open(&r.channel, true, error);
	if (status == FG_OK)
		status = fg_program_prepare(&r.program, options->command, options->output_to_stderr,
					    error);
	if (status == FG_OK)
		status = run_prepared(s, &r, error);
	fg_region_channel_close(&r.channel);
	fg_region_channel_tell(&r.channel, s->notes);
	fg_supervisor_tell(&r.supervisor, s->notes);
	fg_visits_free(&r.visits);
	fg_counters_close(&r.counters);
	fg_supervisor_close(&r.supervisor);
	return status;
}

fg_status fg_series_run(const fg_series_options *options, fg_count_results *results,
			const fg_notes *notes, fg_error *error)
{
	series s = {.options = options, .results = results, .notes = notes};
	fg_status status = FG_OK;

	save_heritage(&s.heritage);
	while (status == FG_OK && !s.stopped && results->runs < options->repeat)
		status = run_once(&s, error);
	restore_heritage(&s.heritage, true); /* A request that is still pending is spent here. */
	restore_heritage(&s.heritage, false);
	if (s.timed_out)
		fg_note(notes, "%s was stopped after %g s", options->command[0], options->duration);
	if (s.lost_sight)
		fg_note(notes, "the counters saw under half of the command's CPU time. They do not "
			       "follow set-user-ID programs, such as sudo");
	fg_visit_troubles_tell(&s.troubles, notes);
	return status;
}
