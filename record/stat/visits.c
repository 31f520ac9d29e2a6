#include "record/stat/visits.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"

#define DEEPEST 64

typedef struct fg_region_sum {
	fg_part_counts counts;
	bool missed[FG_MOST_COUNTERS]; /* Some visit has no reading, so the sum is not known. */
} region_sum;

typedef struct visit {
	uint32_t path;
	uint64_t began_at;
	fg_counter_value before[FG_MOST_COUNTERS];
} visit;

/* A thread that is in a region, or with a tid of 0 the whole program. */
typedef struct fg_visitor {
	uint32_t tid;
	bool watched;
	fg_counters counters;
	visit *stack;
	size_t depth, capacity, beyond_deepest;
} visitor;

static size_t find_visitor(const fg_visits *visits, uint32_t tid)
{
	size_t at = 0;

	while (at < visits->visitor_count && visits->visitors[at]->tid != tid)
		at++;
	return at;
}

static bool add_visitor(fg_visits *visits, uint32_t tid)
{
	fg_visit_troubles *troubles = visits->troubles;
	visitor *v;

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
	if (!FG_RESERVE(visits->visitors, visits->visitor_capacity, visits->visitor_count + 1))
		return false;
	v = calloc(1, sizeof *v);
	if (!v)
		return false;
	v->tid = tid;
	v->watched =
		tid == 0 || fg_counters_open(&v->counters, visits->command->plan, (pid_t)tid,
					     FG_COUNT_THREAD, &troubles->why_unwatched) == FG_OK;
	troubles->unwatched += !v->watched;
	visits->visitors[visits->visitor_count++] = v;
	return true;
}

static void remove_visitor(fg_visits *visits, size_t at)
{
	visitor *v = visits->visitors[at];

	visits->visitors[at] = visits->visitors[--visits->visitor_count];
	fg_counters_close(&v->counters);
	free(v->stack);
	free(v);
}

static void take_readings(const fg_visits *visits, const visitor *v, fg_counter_value *readings)
{
	const fg_count_plan *plan = visits->command->plan;

	if (v->watched)
		fg_counters_read(v->tid ? &v->counters : visits->command, readings);
	for (size_t i = 0; i < plan->count; i++)
		/* The scheduler has no running total for a family of processes. */
		if (!v->watched || (!v->tid && plan->counts[i].source == FG_COUNT_FROM_SCHEDULER))
			readings[i] = (fg_counter_value){0};
}

static uint32_t path_within(fg_visits *visits, const visitor *v, fg_str name)
{
	size_t known = visits->paths.count;
	fg_buffer path = {0};
	uint32_t number = FG_NONE;

	if (v->depth > 0) {
		fg_buffer_add(&path, visits->paths.items[v->stack[v->depth - 1].path]);
		fg_buffer_add_char(&path, ';');
	}
	for (size_t i = 0; i < name.len; i++)
		fg_buffer_add_char(&path, (char)(name.data[i] == ';' ? ':' : name.data[i]));
	if (!path.failed && FG_RESERVE(visits->sums, visits->sum_capacity, known + 1)) {
		visits->sums[known] = (region_sum){0};
		number = fg_strings_intern(&visits->paths, fg_buffer_str(&path));
	}
	fg_buffer_free(&path);
	return number;
}

static bool begin(fg_visits *visits, visitor *v, const fg_region_event *event)
{
	if (v->depth == DEEPEST) {
		v->beyond_deepest++;
		visits->troubles->too_deep++;
		return true;
	}
	uint32_t path = path_within(visits, v, event->name);

	if (path == FG_NONE || !FG_RESERVE(v->stack, v->capacity, v->depth + 1))
		return false;
	visit *entered = &v->stack[v->depth++];

	entered->path = path;
	take_readings(visits, v, entered->before);
	entered->began_at = event->waits ? fg_clock_now() : event->time;
	visits->sums[path].counts.approximate |= !event->waits;
	return true;
}

static void end(fg_visits *visits, visitor *v, uint64_t time, bool stands_still)
{
	const fg_count_plan *plan = visits->command->plan;
	const visit *left = &v->stack[--v->depth];
	region_sum *sum = &visits->sums[left->path];
	fg_counter_value after[FG_MOST_COUNTERS];

	take_readings(visits, v, after);
	for (size_t i = 0; i < plan->count; i++) {
		fg_reading_add_span(&sum->counts.readings[i], left->before[i], after[i]);
		sum->missed[i] |= after[i].enabled == 0;
		/* A new counter starts from nothing, but the scheduler's does not. */
		sum->missed[i] |= left->before[i].enabled == 0 &&
				  plan->counts[i].source == FG_COUNT_FROM_SCHEDULER;
	}
	sum->counts.elapsed += time > left->began_at ? time - left->began_at : 0;
	sum->counts.visits++;
	sum->counts.approximate |= !stands_still;
}

void fg_visits_mark(void *context, const fg_region_event *event)
{
	fg_visits *visits = context;
	size_t at = find_visitor(visits, event->tid);

	if (at == visits->visitor_count && !event->begins) {
		visits->troubles->unbegun++;
		return;
	}
	if (at == visits->visitor_count && !add_visitor(visits, event->tid)) {
		visits->out_of_memory = true;
		return;
	}
	visitor *v = visits->visitors[at];

	if (event->begins)
		visits->out_of_memory |= !begin(visits, v, event);
	else if (v->beyond_deepest > 0)
		v->beyond_deepest--;
	else
		end(visits, v, event->time, event->waits);
	if (v->depth == 0)
		remove_visitor(visits, at);
}

void fg_visits_end(fg_visits *visits, uint64_t time)
{
	while (visits->visitor_count > 0) {
		visitor *v = visits->visitors[0];

		visits->troubles->unended += v->depth;
		while (v->depth > 0)
			end(visits, v, time, true);
		remove_visitor(visits, 0);
	}
}

bool fg_visits_add_to(const fg_visits *visits, fg_count_results *results)
{
	for (size_t path = 0; path < visits->paths.count; path++) {
		fg_part_counts counts = visits->sums[path].counts;

		for (size_t i = 0; i < results->plan->count; i++)
			if (visits->sums[path].missed[i])
				counts.readings[i] = (fg_counter_value){0};
		if (!fg_count_results_add(results, visits->paths.items[path], &counts))
			return false;
	}
	return true;
}

void fg_visits_free(fg_visits *visits)
{
	fg_strings_free(&visits->paths);
	free(visits->sums);
	free(visits->visitors);
}

void fg_visit_troubles_tell(const fg_visit_troubles *troubles, const fg_notes *notes)
{
	if (troubles->unended)
		fg_note(notes,
			"regions that never ended, and count to the end of the run: %" PRIu64,
			troubles->unended);
	if (troubles->unbegun)
		fg_note(notes, "ends of regions that had not begun in that thread: %" PRIu64,
			troubles->unbegun);
	if (troubles->too_deep)
		fg_note(notes,
			"regions more than %d deep, which count only in those around them: "
			"%" PRIu64,
			DEEPEST, troubles->too_deep);
	if (troubles->unwatched)
		fg_note(notes, "visits to regions that could not be counted: %" PRIu64 " (%s)",
			troubles->unwatched, troubles->why_unwatched.message);
}
