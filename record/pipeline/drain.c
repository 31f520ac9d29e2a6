#include "record/pipeline/drain.h"

#include <poll.h>
#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/hash_table.h"
#include "record/proc/procfs.h"

typedef struct fg_reread {
	uint32_t pid;
	uint64_t time;
	UT_hash_handle hh;
} reread;

static void note_missed_side_band(fg_drain *drain, uint64_t from)
{
	drain->side_band_missed = true;
	drain->missed_from = from;
	drain->missed_until = drain->latest;
	FG_TABLE_FREE(drain->reread, free);
}

static void hold(void *context, const fg_record *arrived)
{
	fg_drain *drain = context;
	fg_record completed = *arrived, *record = &completed;

	if (record->kind == FG_RECORD_MAP) {
		record->map.module = fg_binaries_find(drain->binaries, record);
		record->map.omits_frame_pointers =
			strstr(record->map.path, "/libjvm.so") &&
			!fg_procfs_started_with(record->pid, "-XX:+PreserveFramePointer");
	}
	fg_generated_code_notice(&drain->generated, record);
	fg_runtimes_notice(drain->runtimes, record);
	fg_blocked_stacks_notice(&drain->sleepers, record);

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
	bool has_room = FG_RESERVE(drain->pending, drain->capacity, drain->count + 1);
	fg_queued *item = has_room ? fg_queue_copy(drain->queue, record) : NULL;

	if (!item) {
		drain->dropped_samples += record->kind == FG_RECORD_SAMPLE;
		drain->dropped_side_band += !fg_record_has_stack(record);
		return;
	}
	item->arrival = drain->arrivals++;
	drain->pending[drain->count++] = item;
	if (record->time > drain->latest)
		drain->latest = record->time;
}

/* After side-band records were missed, a process's mappings are read from /proc at its next sample.
 * Records that did arrive, up to `missed_until`, can undo that, so it is done once more after them.
 */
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
	fg_procfs_describe(sample->pid, sample->time, hold, drain);
}

static void take_from_source(void *context, const fg_record *record)
{
	fg_drain *drain = context;

	if (record->kind == FG_RECORD_LOST) {
		note_missed_side_band(drain, record->time);
		return;
	}
	if (record->kind == FG_RECORD_SAMPLE && drain->side_band_missed)
		reread_if_stale(drain, record);

	const uint64_t dropped_before = drain->dropped_side_band;

	hold(drain, record);
	if (drain->dropped_side_band > dropped_before && record->kind != FG_RECORD_SWITCH &&
	    record->kind != FG_RECORD_SWITCH_WEIGHT)
		note_missed_side_band(drain, 0);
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

bool fg_drain_start(fg_drain *drain)
{
	return drain->source->ops->start(drain->source, take_from_source, drain);
}

static bool watch_source(fg_drain *drain)
{
	const fg_source *source = drain->source;

	drain->watched = calloc(source->descriptor_count + 2, sizeof *drain->watched);
	for (size_t i = 0; drain->watched && i < source->descriptor_count; i++)
		drain->watched[i] = (struct pollfd){source->ops->descriptor(source, i), POLLIN, 0};
	return drain->watched != NULL;
}

void fg_drain_wait(fg_drain *drain, int fd, uint64_t longest)
{
	const size_t count = drain->source->descriptor_count;
	const uint64_t until_tick =
		FG_BLOCKED_STACKS_TICK - fg_clock_now() % FG_BLOCKED_STACKS_TICK;

	if (drain->wall && longest > until_tick)
		longest = until_tick;

	const struct timespec timeout = {(time_t)(longest / 1000000000),
					 (long)(longest % 1000000000)};

	if (!drain->watched && !watch_source(drain)) {
		nanosleep(&timeout, NULL);
		return;
	}
	drain->watched[count] = (struct pollfd){fd, POLLIN, 0};
	drain->watched[count + 1] = (struct pollfd){drain->regions->fd, POLLIN, 0};
	ppoll(drain->watched, count + 2, &timeout, NULL);
	/* An event whose tasks are all gone would wake every poll. */
	for (size_t i = 0; i < count; i++)
		if (drain->watched[i].revents & (POLLHUP | POLLERR))
			drain->watched[i].fd = -1;
}

void fg_drain_round(fg_drain *drain)
{
	/* Whatever led up to a record of the last round was in the source before this one began. */
	const uint64_t settled = drain->latest;
	fg_source *source = drain->source;

	fg_regions_collect(drain->regions, hold, drain);
	if (!source->ops->drain(source, take_from_source, drain))
		return;
	/* The source's own samples at switches serve the brief waits. */
	fg_blocked_stacks_look(&drain->sleepers,
			       source->limits.samples_switches ? FG_BLOCKED_STACKS_TICK : 0, hold,
			       drain);
	pass_on_until(drain, settled);
}

fg_source_counts fg_drain_finish(fg_drain *drain)
{
	const fg_source_counts counts =
		drain->source->ops->stop(drain->source, take_from_source, drain);

	fg_regions_collect(drain->regions, hold, drain);
	pass_on_until(drain, UINT64_MAX);
	fg_queue_close(drain->queue);
	FG_TABLE_FREE(drain->reread, free);
	fg_blocked_stacks_free(&drain->sleepers);
	free(drain->watched);
	free(drain->pending);
	return counts;
}
