#include "record/drain.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/native/table.h"
#include "record/procfs.h"

typedef struct fg_reread {
	uint32_t pid;
	uint64_t time;
	UT_hash_handle hh;
} reread;

static void note_missed_changes(fg_drain *drain, uint64_t from)
{
	drain->changes_missed = true;
	drain->missed_from = from;
	drain->missed_until = drain->latest;
	FG_TABLE_FREE(drain->reread, free);
}

static void look_into_mapping(fg_drain *drain, fg_record *record)
{
	record->map.module = fg_binaries_find(drain->binaries, record);
	record->map.omits_frame_pointers =
		strstr(record->map.path, "/libjvm.so") &&
		!fg_procfs_started_with(record->pid, "-XX:+PreserveFramePointer");
}

void fg_drain_hold(void *context, const fg_record *arrived)
{
	fg_drain *drain = context;
	fg_record completed = *arrived, *record = &completed;

	if (record->kind == FG_RECORD_MAP)
		look_into_mapping(drain, record);
	fg_generated_code_notice(&drain->generated, record);
	fg_runtimes_notice(drain->runtimes, record);
	fg_sleepers_notice(&drain->sleepers, record);

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
	bool has_room = FG_RESERVE(drain->pending, drain->capacity, drain->count + 1);
	fg_queued *item = has_room ? fg_queue_copy(drain->queue, record) : NULL;

	if (!item) {
		drain->losses.in_queue += record->kind == FG_RECORD_SAMPLE;
		drain->losses.changes += !fg_record_has_stack(record);
		drain->losses.unqueued += !fg_record_has_stack(record);
		return;
	}
	item->arrival = drain->arrivals++;
	drain->pending[drain->count++] = item;
	if (record->time > drain->latest)
		drain->latest = record->time;
}

/* Records that were kept can undo what is read for an earlier sample, so the first sample after
 * them has the process read again. */
static void reread_if_stale(fg_drain *drain, const fg_record *sample)
{
	reread *done;

	HASH_FIND(hh, drain->reread, &sample->pid, sizeof sample->pid, done);
	if (sample->time < drain->missed_from ||
	    (done && (done->time > drain->missed_until || sample->time <= drain->missed_until)))
		return;
	if (!done)
		FG_TABLE_ADD_NEW(drain->reread, pid, sample->pid, done);
	if (!done)
		return;
	done->time = sample->time;
	fg_procfs_describe(sample->pid, sample->time, fg_drain_hold, drain);
}

/* Returns the record's time if it was kept, or else 0. */
static uint64_t take_record(fg_drain *drain, const struct perf_event_header *header,
			    const struct perf_event_attr *attr, uint64_t *lost)
{
	fg_record record;

	if (!fg_record_decode(attr, header, &record)) {
		++*lost;
	} else if (record.kind == FG_RECORD_LOST) {
		*lost += record.lost;
	} else if (record.kind == FG_RECORD_THROTTLE) {
		drain->losses.throttles++;
	} else if (record.kind != FG_RECORD_OTHER) {
		if (record.kind == FG_RECORD_SAMPLE && drain->changes_missed)
			reread_if_stale(drain, &record);
		if (attr == &drain->sampler->switch_attr)
			record.kind = FG_RECORD_ASLEEP;
		drain->switch_budget.switches +=
			record.kind == FG_RECORD_SWITCH && record.switched != FG_SWITCH_IN;
		drain->tasks += record.kind == FG_RECORD_FORK;
		drain->tasks -= record.kind == FG_RECORD_EXIT && drain->tasks > 0;
		fg_drain_hold(drain, &record);
		return record.time;
	}
	return 0;
}

/* Returns the time of the last record that it kept. */
static uint64_t empty_ring(fg_drain *drain, fg_ring *ring, const struct perf_event_attr *attr,
			   uint64_t *lost)
{
	uint64_t last = 0;

	for (const struct perf_event_header *next; (next = fg_ring_next(ring, drain->scratch));) {
		const uint64_t time = take_record(drain, next, attr, lost);

		last = time ? time : last;
	}
	return last;
}

static bool take_rescued(fg_drain *drain)
{
	const bool is_complete = fg_relief_begin(&drain->relief);
	const struct perf_event_header *next;

	while ((next = fg_relief_next(&drain->relief, drain->scratch)))
		take_record(drain, next, &drain->sampler->sample_attr, &drain->losses.in_rings);
	return is_complete;
}

/* False if a record that was in a ring at the start may still be on its way. */
static bool empty_rings(fg_drain *drain)
{
	fg_sampler *sampler = drain->sampler;
	fg_cpu_rings *end = sampler->cpus + sampler->cpu_count;
	fg_drain_losses *losses = &drain->losses;
	uint64_t missed_from = UINT64_MAX;

	for (fg_cpu_rings *cpu = sampler->cpus; cpu < end; cpu++) {
		/* The kernel tells of a loss only with the next record, which may never come. */
		bool was_full = fg_ring_begin(&cpu->changes) + PATH_MAX > cpu->changes.size;
		uint64_t lost_before = losses->changes;
		uint64_t last =
			empty_ring(drain, &cpu->changes, &sampler->change_attr, &losses->changes);

		if (losses->changes > lost_before)
			missed_from = 0;
		else if (was_full && last < missed_from)
			missed_from = last;
	}
	if (missed_from != UINT64_MAX)
		note_missed_changes(drain, missed_from);
	fg_regions_collect(drain->regions, fg_drain_hold, drain);
	losses->ring_was_full = false;
	for (fg_cpu_rings *cpu = sampler->cpus; cpu < end; cpu++) {
		losses->ring_was_full |=
			fg_ring_begin(&cpu->samples) + sampler->sample_attr.sample_stack_user >
			cpu->samples.size;
		empty_ring(drain, &cpu->samples, &sampler->sample_attr, &losses->in_rings);
	}
	/* What is lost here shows as waits without a stack. */
	for (fg_cpu_rings *cpu = sampler->cpus; sampler->switch_ring_size && cpu < end; cpu++) {
		fg_ring_begin(&cpu->switches);
		empty_ring(drain, &cpu->switches, &sampler->switch_attr, &(uint64_t){0});
	}
	return take_rescued(drain);
}

static int by_time(const void *left, const void *right)
{
	const fg_queued *a = *(fg_queued *const *)left, *b = *(fg_queued *const *)right;

	if (a->record.time != b->record.time)
		return a->record.time < b->record.time ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

static void pass_on_until(fg_drain *drain, uint64_t time)
{
	size_t ready = 0;

	if (drain->count == 0)
		return;
	qsort(drain->pending, drain->count, sizeof(fg_queued *), by_time);
	while (ready < drain->count && drain->pending[ready]->record.time <= time)
		ready++;
	fg_queue_put(drain->queue, drain->pending, ready);
	drain->count -= ready;
	memmove(drain->pending, drain->pending + ready, drain->count * sizeof(fg_queued *));
}

static bool watch_rings(fg_drain *drain)
{
	const fg_sampler *sampler = drain->sampler;

	drain->watched = calloc(3 * sampler->cpu_count + 2, sizeof *drain->watched);
	for (size_t i = 0; drain->watched && i < sampler->cpu_count; i++) {
		const fg_cpu_rings *cpu = &sampler->cpus[i];

		drain->watched[3 * i] = (struct pollfd){cpu->samples.fd, POLLIN, 0};
		drain->watched[3 * i + 1] = (struct pollfd){cpu->changes.fd, POLLIN, 0};
		drain->watched[3 * i + 2] = (struct pollfd){
			sampler->switch_ring_size ? cpu->switches.fd : -1, POLLIN, 0};
	}
	return drain->watched != NULL;
}

void fg_drain_wait(fg_drain *drain, int fd, uint64_t longest)
{
	const size_t rings = 3 * drain->sampler->cpu_count;
	const uint64_t until_tick = FG_SLEEPERS_TICK - fg_clock_now() % FG_SLEEPERS_TICK;

	if (drain->sampler->sample_attr.context_switch && longest > until_tick)
		longest = until_tick;

	const struct timespec timeout = {(time_t)(longest / 1000000000),
					 (long)(longest % 1000000000)};

	if (!drain->watched && !watch_rings(drain)) {
		nanosleep(&timeout, NULL);
		return;
	}
	drain->watched[rings] = (struct pollfd){fd, POLLIN, 0};
	drain->watched[rings + 1] = (struct pollfd){drain->regions->fd, POLLIN, 0};
	ppoll(drain->watched, rings + 2, &timeout, NULL);
	/* An event whose tasks are all gone would wake every poll. */
	for (size_t i = 0; i < rings; i++)
		if (drain->watched[i].revents & (POLLHUP | POLLERR))
			drain->watched[i].fd = -1;
}

void fg_drain_round(fg_drain *drain)
{
	/* Whatever led up to a record of the last round was in some ring before this one began. */
	uint64_t settled = drain->latest;
	const bool is_complete = empty_rings(drain);

	fg_relief_staff(&drain->relief, drain->sampler, drain->tasks);
	if (!is_complete)
		return;
	/* The kernel's samples serve the brief waits. */
	fg_sleepers_look(&drain->sleepers, drain->sampler->switch_ring_size ? FG_SLEEPERS_TICK : 0,
			 fg_drain_hold, drain);
	fg_switch_budget_apply(&drain->switch_budget, drain->sampler, fg_drain_hold, drain);
	pass_on_until(drain, settled);
}

void fg_drain_finish(fg_drain *drain)
{
	fg_relief_stop(&drain->relief);
	empty_rings(drain);
	pass_on_until(drain, UINT64_MAX);
	fg_queue_close(drain->queue);
	FG_TABLE_FREE(drain->reread, free);
	fg_sleepers_free(&drain->sleepers);
	free(drain->watched);
	drain->watched = NULL;
	free(drain->pending);
	drain->pending = NULL;
}
