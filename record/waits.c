#include "record/waits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/native/table.h"
#include "record/sleepers.h"

enum {
	/* A wait this short may fall between two looks. Those that were seen are a sample of all.
	 */
	BRIEF = 2 * FG_SLEEPERS_TICK,
	/* Preemption is written once there is this much of it. */
	WORTH_WRITING = 10 * FG_SLEEPERS_TICK,
	MOST_CORRECTION = 4, /* For the time that a look takes. */
	CATCHING_UP = 64,    /* What is owed is spread over about so many waits. */
};

typedef struct fg_waiter {
	uint32_t tid, pid;
	fg_switch state;
	bool presumed; /* No switch was seen yet: the wait is real only if a waking ends it. */
	uint64_t since, counted_until;
	uint64_t brief, preempted; /* Not yet written. */
	uint32_t look_length, look_interval;
	/* All brief waits so far: their true length, and what those that were seen stand for. */
	double brief_length, brief_estimate;
	fg_buffer frames;	/* Of the present wait. */
	fg_buffer brief_frames; /* Of the last brief wait that was seen. */
	UT_hash_handle hh;
} waiter;

static waiter *find(const fg_waits *waits, uint32_t tid)
{
	waiter *thread;

	HASH_FIND(hh, waits->threads, &tid, sizeof tid, thread);
	return thread;
}

static void free_waiter(waiter *thread)
{
	fg_buffer_free(&thread->frames);
	fg_buffer_free(&thread->brief_frames);
	free(thread);
}

static waiter *add_waiter(fg_waits *waits, const fg_record *record)
{
	waiter *thread = calloc(1, sizeof *thread);

	if (thread) {
		*thread = (waiter){.tid = record->tid, .pid = record->pid, .state = FG_SWITCH_IN};
		HASH_ADD(hh, waits->threads, tid, sizeof thread->tid, thread);
		if (FG_TABLE_HOLDS(thread))
			return thread;
	}
	free(thread);
	waits->failed = true;
	return NULL;
}

/* `frames` is NULL for preemption. */
static void pass_on(fg_waits *waits, const waiter *thread, uint64_t time, uint64_t duration,
		    const fg_buffer *frames)
{
	fg_wait wait = {{FG_RECORD_SAMPLE, thread->pid, thread->tid, time, {{0}}},
			.preempted = !frames,
			.frames = frames ? fg_buffer_str(frames) : FG_STR("")};

	if (duration == 0)
		return;
	wait.record.sample.period = duration;
	*(frames ? &waits->blocked : &waits->preempted) += duration;
	waits->stackless += frames && frames->len == 0 ? duration : 0;
	waits->failed |= frames && frames->failed;
	waits->sink(waits->context, &wait);
}

static void pass_on_brief(fg_waits *waits, waiter *thread, uint64_t time, uint64_t duration)
{
	waits->estimated += thread->brief_frames.len > 0 ? duration : 0;
	pass_on(waits, thread, time, duration, &thread->brief_frames);
	thread->brief -= duration;
}

/* A wait is seen if it covers a whole look, so one that is seen stands for its length divided by
 * the chance of that. The estimates are scaled to the exact total, which is never overdrawn. */
static void pass_on_seen(fg_waits *waits, waiter *thread, uint64_t time, double length)
{
	const double window = fmax(length - thread->look_length, length / MOST_CORRECTION);
	const double estimate = length * fmax(1, thread->look_interval / window);
	const fg_buffer older = thread->brief_frames;

	thread->brief_frames = thread->frames;
	thread->frames = older;
	thread->brief_estimate += estimate;

	const double share = estimate * thread->brief_length / thread->brief_estimate;

	pass_on_brief(
		waits, thread, time,
		(uint64_t)fmin(share + (double)thread->brief / CATCHING_UP, (double)thread->brief));
}

static void pass_on_preempted(fg_waits *waits, waiter *thread, uint64_t time)
{
	pass_on(waits, thread, time, thread->preempted, NULL);
	thread->preempted = 0;
}

static void begin_wait(waiter *thread, fg_switch state, uint64_t time)
{
	thread->state = state;
	thread->since = thread->counted_until = time;
}

static void end_wait(waiter *thread)
{
	thread->state = FG_SWITCH_IN;
	thread->presumed = false;
	thread->frames.len = 0;
}

/* The part of the present wait that was not yet counted. */
static uint64_t count_until(waiter *thread, uint64_t time)
{
	const uint64_t duration = time > thread->counted_until ? time - thread->counted_until : 0;

	thread->counted_until += duration;
	return duration;
}

static bool is_long(const waiter *thread)
{
	return thread->counted_until - thread->since >= BRIEF;
}

static void wake(fg_waits *waits, waiter *thread, uint64_t time)
{
	const uint64_t duration = count_until(thread, time);

	if (thread->state == FG_SWITCH_PREEMPTED) {
		thread->preempted += duration;
	} else if (thread->state == FG_SWITCH_BLOCKED && is_long(thread)) {
		pass_on(waits, thread, time, duration, &thread->frames);
	} else if (thread->state == FG_SWITCH_BLOCKED && duration > 0) {
		thread->brief += duration;
		thread->brief_length += (double)duration;
		if (thread->frames.len > 0)
			pass_on_seen(waits, thread, time, (double)duration);
	}
	if (thread->preempted >= WORTH_WRITING)
		pass_on_preempted(waits, thread, time);
	end_wait(thread);
}

/* Passes on all of a thread's time up to `time`. A wait that is under way goes on. */
static void settle(fg_waits *waits, waiter *thread, uint64_t time)
{
	const uint64_t duration = count_until(thread, time);

	if (thread->state == FG_SWITCH_PREEMPTED && !thread->presumed)
		thread->preempted += duration;
	else if (thread->state == FG_SWITCH_BLOCKED && (thread->frames.len > 0 || is_long(thread)))
		pass_on(waits, thread, time, duration, &thread->frames);
	else if (thread->state == FG_SWITCH_BLOCKED)
		thread->brief += duration;
	pass_on_brief(waits, thread, time, thread->brief);
	pass_on_preempted(waits, thread, time);
}

static void settle_all(fg_waits *waits, uint64_t time)
{
	for (waiter *thread = waits->threads; thread; thread = thread->hh.next)
		settle(waits, thread, time);
}

static void cross_delay(fg_waits *waits, uint64_t time)
{
	if (waits->delayed_until == 0 || time < waits->delayed_until)
		return;
	settle_all(waits, waits->delayed_until - 1);
	waits->delayed_until = 0;
}

/* The thread has run, and the record of its waking never came. */
static void forget_wait(fg_waits *waits, waiter *thread)
{
	waits->gaps += thread->state != FG_SWITCH_IN && !thread->presumed;
	end_wait(thread);
}

/* No switch opens the wait of a new thread for its first turn, nor that of one which was ready to
 * run at the attach. The latter is first heard of by its name. */
static void presume_wait(fg_waits *waits, waiter *thread, const fg_record *record)
{
	if (!thread && !(thread = add_waiter(waits, record)))
		return;
	end_wait(thread);
	begin_wait(thread, FG_SWITCH_PREEMPTED, record->time);
	thread->presumed = true;
}

void fg_waits_add(fg_waits *waits, const fg_record *record)
{
	waiter *thread = find(waits, record->tid);

	cross_delay(waits, record->time);
	if (record->kind == FG_RECORD_REGION && record->tid == 0)
		settle_all(waits, record->time); /* The region is the whole program's. */
	if (record->kind == FG_RECORD_FORK || (record->kind == FG_RECORD_RENAME && !thread)) {
		presume_wait(waits, thread, record);
		return;
	}
	if (!thread && record->kind == FG_RECORD_SWITCH)
		thread = add_waiter(waits, record);
	if (!thread || record->kind == FG_RECORD_ASLEEP)
		return;
	if (record->kind == FG_RECORD_SWITCH && record->switched == FG_SWITCH_IN) {
		wake(waits, thread, record->time);
	} else if (record->kind == FG_RECORD_SWITCH) {
		forget_wait(waits, thread);
		begin_wait(thread, record->switched, record->time);
	} else if (record->kind == FG_RECORD_SAMPLE) {
		forget_wait(waits, thread);
	} else if (record->kind == FG_RECORD_REGION) {
		/* What is not yet written belongs to the side of the border where it happened. */
		pass_on_brief(waits, thread, record->time, thread->brief);
		pass_on_preempted(waits, thread, record->time);
		thread->brief_frames.len = 0;
	} else if (record->kind == FG_RECORD_EXIT || record->kind == FG_RECORD_EXEC) {
		forget_wait(waits, thread);
		settle(waits, thread, record->time);
		HASH_DEL(waits->threads, thread);
		free_waiter(thread);
	}
}

fg_buffer *fg_waits_remember(fg_waits *waits, const fg_record *asleep)
{
	waiter *thread = find(waits, asleep->tid);

	if (!thread || thread->state != FG_SWITCH_BLOCKED ||
	    thread->since != asleep->time - asleep->sample.period)
		return NULL;
	thread->frames.len = 0;
	thread->look_length = asleep->sample.look_length;
	thread->look_interval = asleep->sample.look_interval;
	return &thread->frames;
}

void fg_waits_finish(fg_waits *waits, uint64_t time)
{
	cross_delay(waits, time);
	settle_all(waits, time);
}

void fg_waits_tell(const fg_waits *waits, uint64_t refusals, const fg_notes *notes)
{
	const double percent = waits->blocked ? 100 / (double)waits->blocked : 0;

	fg_note(notes,
		"off the CPU: %.0f ms blocked (%.1f%% in brief waits placed by sampling, %.1f%% "
		"without a stack), %.0f ms preempted",
		(double)waits->blocked / 1e6, (double)waits->estimated * percent,
		(double)waits->stackless * percent, (double)waits->preempted / 1e6);
	if (refusals > 0 && waits->stackless > 0)
		fg_note(notes, "the kernel refused to show blocked threads' stacks. Let fg-record "
			       "start the program, or: sudo sysctl kernel.yama.ptrace_scope=0");
	if (waits->gaps > 0)
		fg_note(notes,
			"%" PRIu64
			" waits are left out, because their ends were lost. Allow larger "
			"buffers with `ulimit -l`",
			waits->gaps);
}

void fg_waits_free(fg_waits *waits)
{
	FG_TABLE_FREE(waits->threads, free_waiter);
}
