#include "record/regions/regions.h"

#include <fg/region.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/hash_table.h"
#include "lib/profile/regions.h"

#define LONGEST_DELAY 1e9 /* Seconds, so that the nanoseconds fit. */

enum {
	WHOLE_PROGRAM = 0 /* In place of a tid. */
};

typedef struct open_region {
	const char *name;
	uint64_t began_at;
} open_region;

/* A thread that is in some region. */
typedef struct fg_region_thread {
	uint32_t tid;
	size_t depth, inherited;
	open_region *open; /* At most FG_DEEPEST_REGION of them. */
	size_t capacity;
	UT_hash_handle hh;
} thread;

typedef struct collecting {
	fg_regions *regions;
	fg_record_sink *sink;
	void *context;
} collecting;

static fg_status set_delay(void *field, const char *text, fg_error *error)
{
	double *delay = field;
	const char *rest = fg_value_read_number(text, delay);

	if (!rest || *rest || *delay > LONGEST_DELAY)
		return fg_fail(error, FG_BAD_ARGUMENT, "expected a number of seconds, such as 0.5");
	return FG_OK;
}

const fg_option fg_region_option_table[] = {
	{"regions", 0, NULL, fg_set_true, offsetof(fg_region_options, regions),
	 "keep only what happens between fg_region_begin and fg_region_end, under the region's "
	 "name"},
	{"delay", 0, "SECONDS", set_delay, offsetof(fg_region_options, delay),
	 "leave out the start of the run"},
	{0},
};

fg_status fg_regions_open(fg_regions *regions, const fg_region_options *options, bool has_command,
			  fg_error *error)
{
	regions->options = *options;
	if (!options->regions)
		return FG_OK;
	if (!has_command)
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "--regions needs a command to start: a program that is already "
			       "running cannot be told where to report its regions");

	const fg_status status = fg_region_channel_open(&regions->channel, false, error);

	if (status == FG_OK)
		regions->fd = regions->channel.fd;
	return status;
}

void fg_regions_start(fg_regions *regions)
{
	if (regions->options.delay > 0)
		regions->since = fg_clock_now() + (uint64_t)(regions->options.delay * 1e9);
}

static void pass_on(void *context, const fg_region_event *event)
{
	const collecting *c = context;
	fg_strings *names = &c->regions->names;
	fg_record record = {
		FG_RECORD_REGION, event->pid, event->tid, event->time, {.region = NULL}};

	if (event->begins) {
		char frame[sizeof FG_REGION_OPENING FG_REGION_CLOSING + FG_REGION_LONGEST_NAME];

		snprintf(frame, sizeof frame, FG_REGION_OPENING "%.*s" FG_REGION_CLOSING,
			 (int)event->name.len, event->name.data);

		const uint32_t name = fg_strings_intern(names, fg_str_of(frame));

		c->regions->unstored += name == FG_NONE;
		record.region = name == FG_NONE ? FG_REGION_OPENING "unnamed" FG_REGION_CLOSING
						: names->items[name].data;
	}
	c->sink(c->context, &record);
}

void fg_regions_collect(fg_regions *regions, fg_record_sink *sink, void *context)
{
	fg_region_channel_read(&regions->channel, pass_on, &(collecting){regions, sink, context});
}

void fg_regions_stop(fg_regions *regions)
{
	fg_region_channel_close(&regions->channel);
	regions->fd = -1;
}

static thread *find(const fg_regions *regions, uint32_t tid)
{
	thread *found;

	HASH_FIND(hh, regions->threads, &tid, sizeof tid, found);
	return found;
}

static void free_thread(thread *t)
{
	free(t->open);
	free(t);
}

static size_t shown_depth(const thread *t)
{
	return !t ? 0 : t->depth < FG_DEEPEST_REGION ? t->depth : FG_DEEPEST_REGION;
}

/* The whole program's regions stand outside the thread's own. */
static size_t fill_path(fg_regions *regions, uint32_t tid)
{
	const thread *holders[] = {find(regions, WHOLE_PROGRAM), tid ? find(regions, tid) : NULL};
	size_t count = 0;

	for (size_t h = 0; h < FG_COUNT_OF(holders); h++)
		for (size_t i = 0; i < shown_depth(holders[h]) && count < FG_DEEPEST_REGION; i++)
			regions->path[count++] = holders[h]->open[i].name;
	return count;
}

/* Counts a visit to the region at `level` of the thread's own, unless another thread began it. */
static void count_visit(fg_regions *regions, const thread *t, size_t level, uint64_t now)
{
	const size_t opening = strlen(FG_REGION_OPENING), closing = strlen(FG_REGION_CLOSING);
	const size_t outer = t->tid ? shown_depth(find(regions, WHOLE_PROGRAM)) : 0;
	fg_buffer path = {0};

	if (level < t->inherited || outer + level >= fill_path(regions, t->tid) ||
	    now < regions->since)
		return;
	for (size_t i = 0; i <= outer + level; i++) {
		const fg_str frame = fg_str_of(regions->path[i]);

		fg_buffer_add_text(&path, i > 0 ? ";" : "");
		for (size_t at = opening; at < frame.len - closing; at++)
			fg_buffer_add_char(&path,
					   (char)(frame.data[at] == ';' ? ':' : frame.data[at]));
	}
	const uint32_t number =
		path.failed
			? FG_NONE
			: FG_INTERN_WITH(&regions->visited, fg_buffer_str(&path), regions->visits,
					 regions->visit_capacity, (fg_facts){0});

	fg_buffer_free(&path);
	regions->forgotten += number == FG_NONE;
	if (number == FG_NONE)
		return;
	regions->visits[number].visits++;
	regions->visits[number].elapsed += (double)(now - MIN(now, t->open[level].began_at));
}

static void count_open_visits(fg_regions *regions, const thread *t, uint64_t now)
{
	for (size_t level = 0; level < shown_depth(t); level++)
		count_visit(regions, t, level, now);
}

static void forget(fg_regions *regions, uint32_t tid, uint64_t now)
{
	thread *t = find(regions, tid);

	if (!t)
		return;
	regions->unended += t->depth - t->inherited;
	count_open_visits(regions, t, now);
	HASH_DEL(regions->threads, t);
	free_thread(t);
}

static thread *enter(fg_regions *regions, uint32_t tid, open_region region)
{
	thread *t = find(regions, tid);

	if (!t)
		FG_TABLE_ADD_NEW(regions->threads, tid, tid, t);
	if (t && t->depth >= FG_DEEPEST_REGION) {
		regions->too_deep++;
		t->depth++;
	} else if (t && FG_RESERVE(t->open, t->capacity, t->depth + 1)) {
		t->open[t->depth++] = region;
	} else {
		regions->forgotten++;
	}
	return t;
}

static void leave(fg_regions *regions, uint32_t tid, uint64_t now)
{
	thread *t = find(regions, tid);

	if (!t || t->depth == 0) {
		regions->unbalanced++;
		return;
	}
	count_visit(regions, t, t->depth - 1, now);
	if (--t->depth < t->inherited)
		t->inherited = t->depth;
}

static void inherit(fg_regions *regions, const fg_record *birth)
{
	forget(regions, birth->tid, birth->time);

	const thread *parent = birth->parent.tid ? find(regions, birth->parent.tid) : NULL;

	for (size_t i = 0; i < shown_depth(parent); i++) {
		thread *child = enter(regions, birth->tid, parent->open[i]);

		if (child)
			child->inherited = child->depth;
	}
}

static bool judge(fg_regions *regions, const fg_record *sample, fg_region_path *path)
{
	path->count = fill_path(regions, sample->tid);

	uint64_t *tally = &regions->kept;

	/* Another thread's region can begin in the middle of a wait. */
	if (path->count > 0 && shown_depth(find(regions, sample->tid)) == 0 &&
	    regions->shared_since > path->since && regions->shared_since <= sample->time)
		path->since = regions->shared_since;
	if (sample->time < regions->since)
		tally = &regions->early;
	else if (regions->options.regions && path->count == 0)
		tally = &regions->outside;
	*tally += sample->sample.period;
	return tally == &regions->kept;
}

bool fg_regions_admit(fg_regions *regions, const fg_record *record, fg_region_path *path)
{
	*path = (fg_region_path){.names = regions->path, .since = regions->since};
	if (record->kind == FG_RECORD_SAMPLE)
		return judge(regions, record, path);
	if (record->kind == FG_RECORD_REGION && record->region) {
		regions->begun++;
		enter(regions, record->tid, (open_region){record->region, record->time});
		if (record->tid == WHOLE_PROGRAM && shown_depth(find(regions, WHOLE_PROGRAM)) == 1)
			regions->shared_since = record->time;
	} else if (record->kind == FG_RECORD_REGION) {
		leave(regions, record->tid, record->time);
	} else if (record->kind == FG_RECORD_FORK && record->tid) {
		inherit(regions, record);
	} else if (record->kind == FG_RECORD_EXIT && record->tid) {
		forget(regions, record->tid, record->time);
	}
	return true;
}

void fg_regions_write_visits(fg_regions *regions, uint64_t now, fg_buffer *out)
{
	for (const thread *t = regions->threads; t; t = t->hh.next)
		count_open_visits(regions, t, now);
	for (size_t i = 0; i < regions->visited.count; i++) {
		regions->visits[i].region = regions->visited.items[i];
		fg_facts_write(out, &regions->visits[i]);
	}
}

static void tell_count(const fg_notes *notes, uint64_t count, const char *one, const char *several,
		       const char *rest)
{
	if (count > 0)
		fg_note(notes, "%" PRIu64 " %s %s", count, count == 1 ? one : several, rest);
}

static void tell_shares(const fg_regions *regions, const fg_notes *notes)
{
	const double all =
		(double)regions->kept + (double)regions->outside + (double)regions->early;
	const double percent = all > 0 ? 100 / all : 0;

	if (regions->since && regions->kept + regions->outside == 0 && regions->early > 0)
		fg_note(notes, "every sample came before the delay of %g s had passed. Shorten it",
			regions->options.delay);
	else if (regions->since)
		fg_note(notes, "left out: %.1f%% of the run, in the first %g s",
			(double)regions->early * percent, regions->options.delay);
	if (!regions->options.regions)
		return;
	if (regions->begun == 0)
		fg_note(notes,
			"the program never began a region, so nothing was kept. Call "
			"fg_region_begin from <fg/region.h>, and let FG_REGIONS reach the program; "
			"or leave out --regions");
	else
		fg_note(notes,
			"left out: %.1f%% of the run, outside regions (%" PRIu64
			" begun, under %zu name%s)",
			(double)regions->outside * percent, regions->begun, regions->names.count,
			regions->names.count == 1 ? "" : "s");
	if (regions->begun > 0 && regions->kept == 0 && regions->outside > 0)
		fg_note(notes,
			"no sample fell inside a region. Put the region round the whole loop, "
			"or raise -F");
}

void fg_regions_tell(const fg_regions *regions, const fg_notes *notes)
{
	uint64_t unended = regions->unended;

	for (const thread *t = regions->threads; t; t = t->hh.next)
		unended += t->depth - t->inherited;
	tell_shares(regions, notes);
	tell_count(notes, regions->unbalanced, "end", "ends",
		   "came with no region open. A region must end in the thread that began it");
	tell_count(notes, unended, "region", "regions",
		   "never ended, and ran to the end of the thread or the recording");
	tell_count(notes, regions->too_deep, "region", "regions",
		   "lay too deep to show, and went to the enclosing one");
	tell_count(notes, regions->unstored + regions->forgotten, "region", "regions",
		   "could not be stored: out of memory");
	fg_region_channel_tell(&regions->channel, notes);
}

void fg_regions_close(fg_regions *regions)
{
	fg_regions_stop(regions);
	FG_TABLE_FREE(regions->threads, free_thread);
	fg_strings_free(&regions->names);
	fg_strings_free(&regions->visited);
	free(regions->visits);
}
