#include "tests/unit/support/replay.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "tests/unit/support/unit.h"

#define END_OF_ROUND FG_RECORD_OTHER

static const void *keep(fg_replay *replay, const void *data, size_t size)
{
	if (!data || size == 0)
		return NULL;
	void *copy = memcpy(test_malloc(size), data, size);

	assert_true(FG_RESERVE(replay->copies, replay->copy_capacity, replay->copy_count + 1));
	replay->copies[replay->copy_count++] = copy;
	return copy;
}

static void keep_chain(fg_replay *replay, fg_addresses *chain)
{
	chain->items = keep(replay, chain->items, chain->count * sizeof *chain->items);
}

void fg_replay_capture(void *context, const fg_record *record)
{
	fg_replay *replay = context;
	fg_record copy = *record;
	fg_perf_sample *sample = &copy.sample;

	if (record->kind == FG_RECORD_MAP)
		copy.map.path = keep(replay, record->map.path, strlen(record->map.path) + 1);
	if (fg_record_has_stack(record)) {
		keep_chain(replay, &sample->kernel_chain);
		keep_chain(replay, &sample->user_chain);
		sample->stack = keep(replay, sample->stack, sample->stack_size);
	}
	if (fg_record_has_stack(record) && sample->registers)
		sample->registers =
			keep(replay, sample->registers, FG_REPLAY_REGISTERS * sizeof(uint64_t));
	assert_true(FG_RESERVE(replay->records, replay->capacity, replay->count + 1));
	replay->records[replay->count++] = copy;
}

void fg_replay_end_round(fg_replay *replay)
{
	fg_replay_capture(replay, &(fg_record){.kind = END_OF_ROUND});
}

static bool drain(fg_source *source, fg_record_sink *sink, void *context)
{
	fg_replay *replay = (fg_replay *)source;

	while (replay->played < replay->count) {
		const fg_record *record = &replay->records[replay->played++];

		if (record->kind == END_OF_ROUND)
			break;
		sink(context, record);
	}
	return true;
}

/* The recording lasts until its latest record. */
static fg_source_counts stop(fg_source *source, fg_record_sink *sink, void *context)
{
	const fg_replay *replay = (fg_replay *)source;
	fg_source_counts counts = {0};

	while (replay->played < replay->count)
		drain(source, sink, context);
	for (size_t i = 0; i < replay->count; i++)
		if (replay->records[i].time > counts.stopped_at)
			counts.stopped_at = replay->records[i].time;
	return counts;
}

static void release(fg_source *source)
{
	fg_replay *replay = (fg_replay *)source;

	for (size_t i = 0; i < replay->copy_count; i++)
		test_free(replay->copies[i]);
	free((void *)replay->copies);
	free(replay->records);
	test_free(replay);
}

fg_replay *fg_replay_new(void)
{
	/* The first round is what was running at the start. There are no descriptors. */
	static const fg_source_ops ops = {
		.start = drain, .drain = drain, .stop = stop, .close = release};
	fg_replay *replay = test_calloc(1, sizeof *replay);

	replay->source.ops = &ops;
	return replay;
}
