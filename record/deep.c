#include "record/deep.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "lib/base/clock.h"
#include "lib/native/table.h"
#include "record/live_stack.h"
#include "record/stack_watch.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define LONGEST_HOLD (1000 * MILLISECOND)
#define FORGET_AFTER (2000 * MILLISECOND)
#define ALERT_FOR (200 * MILLISECOND) /* After the start, and after a sample that may be cut. */
#define SEARCH_CREDIT (200 * MILLISECOND)

enum {
	LARGEST_STACK = 2 << 20,
	WATCH_BUDGET = 64 << 20,
	MOST_PER_ROUND = 4 << 20, /* Bytes of lengthened stacks: the rings must not wait long. */
	KEPT_BELOW = 64 << 10,	  /* Of a stack that has shrunk, since it may grow again. */
	FIRST_SAMPLES = 4,
	SEARCH_SHARE = 200, /* Unless a stack was cut, maps are read for one part in so many. */
	ENOUGH_NEEDLESS = 8,
	AFTER_A_CUT = -500,
};

typedef struct fg_deep_thread {
	uint32_t tid;
	uint64_t samples, seen_at;
	uint64_t bottom, top;  /* Of its stack's room; 0 until found. */
	uint64_t lowest_sp;    /* Of the samples that await a read, or 0. */
	fg_stack_watch *watch; /* NULL until a sample may be cut. */
	bool refused;
	struct fg_deep_thread *next_to_read;
	UT_hash_handle hh;
} thread;

const fg_option fg_deep_option_table[] = {
	{"no-recover", 0, NULL, fg_set_true, offsetof(fg_deep_options, off),
	 "leave stacks that go beyond the kernel's copy [truncated]; do not infer their outer "
	 "frames from the running program"},
	{0},
};

static thread *find_thread(const fg_deep *deep, uint32_t tid)
{
	thread *found;

	HASH_FIND(hh, deep->threads, &tid, sizeof tid, found);
	return found;
}

static thread *add_thread(fg_deep *deep, uint32_t tid)
{
	thread *added = calloc(1, sizeof *added);

	if (!added)
		return NULL;
	added->tid = tid;
	HASH_ADD(hh, deep->threads, tid, sizeof added->tid, added);
	if (FG_TABLE_HOLDS(added))
		return added;
	free(added);
	return NULL;
}

static void forget_stack(fg_deep *deep, thread *t)
{
	if (t->watch) {
		deep->watched_bytes -= t->watch->capacity * sizeof(uint64_t);
		fg_stack_watch_free(t->watch);
		free(t->watch);
	}
	t->watch = NULL;
	t->bottom = t->top = 0;
}

static void forget_threads(fg_deep *deep, uint64_t seen_before)
{
	thread *t, *next;

	HASH_ITER(hh, deep->threads, t, next)
	{
		if (t->seen_at >= seen_before)
			continue;
		forget_stack(deep, t);
		HASH_DEL(deep->threads, t); /* NOLINT(clang-analyzer-unix.Malloc) */
		free(t);
	}
}

static void note_failure(fg_deep *deep, thread *t, int failure)
{
	t->refused = failure == EPERM || failure == EACCES || failure == ENOSYS;
	if (t->refused)
		deep->refusal = failure;
}

static uint64_t stack_pointer(const fg_perf_sample *sample)
{
	const fg_arch *arch = fg_arch_of_host();
	fg_registers registers = {0};

	if (arch && sample->is_narrow)
		arch = arch->narrow;
	if (!arch || !sample->registers)
		return 0;
	fg_arch_load_registers(arch, sample->registers, &registers);
	return registers.values[arch->sp];
}

/* Reading the maps is dear among many threads, short processes or coroutines, so it is rationed. */
static bool locate_stack(fg_deep *deep, thread *t, uint64_t sp, bool was_cut)
{
	const uint64_t began = fg_clock_now();
	uint64_t bottom, top;

	if (deep->search_debt_until > began + (was_cut ? 2 : 1) * SEARCH_CREDIT)
		return false;
	const int failure = fg_live_stack_find(t->tid, sp, &bottom, &top);
	const uint64_t debt = (fg_clock_now() - began) * (was_cut ? 10 : SEARCH_SHARE);

	if (deep->search_debt_until < began)
		deep->search_debt_until = began;
	/* A longer search was probably preempted. */
	deep->search_debt_until += debt < SEARCH_CREDIT ? debt : SEARCH_CREDIT;
	note_failure(deep, t, failure);
	if (failure)
		return false;
	if (top != t->top)
		forget_stack(deep, t);
	t->bottom = bottom;
	t->top = top;
	return true;
}

static bool may_be_cut(fg_deep *deep, thread *t, const fg_perf_sample *sample, uint64_t sp)
{
	const int needless = deep->needless[t->tid % FG_DEEP_THREAD_SLOTS];

	if (!sp || t->refused || needless >= ENOUGH_NEEDLESS)
		return false;
	if (sp < t->bottom || sp >= t->top) {
		if (!sample->stack_is_full && needless >= 0 && t->samples < FIRST_SAMPLES)
			return false;
		if (!locate_stack(deep, t, sp, needless < 0))
			return false;
	}
	deep->too_large += t->top - sp > LARGEST_STACK && sample->stack_is_full;
	return sp + sample->stack_size < t->top && t->top - sp <= LARGEST_STACK;
}

static void notice_sample(fg_deep *deep, thread *t, fg_queued *item)
{
	const fg_record *record = &item->record;
	const uint64_t sp = stack_pointer(&record->sample);

	deep->samples++;
	t->samples++;
	t->seen_at = record->time;
	if (t->watch)
		fg_stack_watch_count(t->watch, record->time);
	if (!may_be_cut(deep, t, &record->sample, sp))
		return;
	if (!t->watch)
		t->watch = calloc(1, sizeof *t->watch);
	if (!t->watch)
		return;
	t->watch->top = t->top;
	if (!t->lowest_sp) {
		t->next_to_read = deep->to_read;
		deep->to_read = t;
	}
	if (!t->lowest_sp || sp < t->lowest_sp)
		t->lowest_sp = sp;
	deep->last_cut[record->sample.cpu % FG_DEEP_CPU_SLOTS] = record->time;
	item->undecided = true;
}

void fg_deep_notice(fg_deep *deep, fg_queued *item)
{
	const fg_record *record = &item->record;

	if (deep->options->off)
		return;
	if (!deep->started_at)
		deep->started_at = record->time;

	thread *t = find_thread(deep, record->tid);

	if (record->kind == FG_RECORD_SAMPLE) {
		t = t ? t : add_thread(deep, record->tid);
		if (t)
			notice_sample(deep, t, item);
	} else if (record->kind == FG_RECORD_EXEC || record->kind == FG_RECORD_FORK) {
		deep->needless[record->tid % FG_DEEP_THREAD_SLOTS] = 0;
		if (t) {
			forget_stack(deep, t);
			t->refused = false;
		}
	}
}

/* Reads from the lowest of the new samples, or from where the last read did if that is near. */
static void read_stack(fg_deep *deep, thread *t)
{
	fg_stack_watch *watch = t->watch;

	if (!watch || t->lowest_sp < t->bottom || t->lowest_sp >= t->top)
		return;
	size_t count = (t->top - t->lowest_sp + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	const size_t had = watch->capacity, most = count + KEPT_BELOW / sizeof(uint64_t);

	if (count < watch->count)
		count = watch->count < most ? watch->count : most;
	const size_t size = count * sizeof(uint64_t);

	if (!deep->scratch)
		deep->scratch = malloc(LARGEST_STACK);
	if (!deep->scratch || size > LARGEST_STACK ||
	    (count > had && deep->watched_bytes + size > WATCH_BUDGET))
		return;
	const uint64_t began = fg_clock_now();
	const int failure = fg_live_stack_read(t->tid, t->top - size, deep->scratch, size);

	note_failure(deep, t, failure);
	if (!failure)
		fg_stack_watch_add(watch, deep->scratch, count, began, fg_clock_now());
	deep->watched_bytes += (watch->capacity - had) * sizeof(uint64_t);
	if (failure)
		forget_stack(deep, t);
}

static void lend(const fg_stack_watch *watch, uint32_t from, fg_queue *queue, fg_queued **item)
{
	const fg_perf_sample *sample = &(*item)->record.sample;
	const size_t copied = sample->stack_size - sample->recovered;
	const uint64_t sp = stack_pointer(sample), seam = sp + copied;

	if (!fg_stack_watch_continues(watch, from, sp, sample->stack, copied))
		return;
	const size_t size = watch->top - seam;

	if (!sample->recovered && !fg_queue_lengthen(queue, item, size, FG_WATCH_DOUBT))
		return;
	if ((*item)->record.sample.recovered == size)
		fg_stack_watch_lend(watch, from, seam, fg_queued_recovered(*item));
}

static void decide(fg_deep *deep, fg_queue *queue, fg_queued **item, uint64_t period, uint64_t now)
{
	const fg_record *record = &(*item)->record;
	const thread *t = find_thread(deep, record->tid);
	uint32_t from;
	fg_verdict verdict = t && t->watch
				     ? fg_stack_watch_judge(t->watch, record->time, period, &from)
				     : FG_VERDICT_NEVER;

	if (verdict != FG_VERDICT_NEVER && deep->lent_in_round >= MOST_PER_ROUND)
		verdict = FG_VERDICT_NOT_YET;
	(*item)->undecided = (verdict == FG_VERDICT_NOT_YET || verdict == FG_VERDICT_SO_FAR) &&
			     now < record->time + LONGEST_HOLD && fg_queue_is_roomy(queue, 0);
	if (verdict == FG_VERDICT_SO_FAR || verdict == FG_VERDICT_READY) {
		lend(t->watch, from, queue, item);
		deep->lent_in_round += (*item)->size;
	}
}

uint64_t fg_deep_settle(fg_deep *deep, fg_queue *queue, fg_queued **items, size_t count,
			uint64_t period)
{
	const uint64_t now = fg_clock_now();
	uint64_t held_from = UINT64_MAX;

	deep->lent_in_round = 0;
	/* Judging comes first: only for the earlier reads have all samples been counted. */
	for (size_t i = 0; i < count; i++) {
		if (items[i]->undecided)
			decide(deep, queue, &items[i], period, now);
		if (items[i]->undecided && items[i]->record.time < held_from)
			held_from = items[i]->record.time;
	}
	/* Not before now, or the program would inherit it. */
	if (deep->to_read && !deep->timers_are_exact)
		deep->timers_are_exact = prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL) == 0;
	for (; deep->to_read; deep->to_read = deep->to_read->next_to_read) {
		read_stack(deep, deep->to_read);
		deep->to_read->lowest_sp = 0;
	}
	if (now > deep->swept_at + FORGET_AFTER) {
		forget_threads(deep, deep->swept_at);
		deep->swept_at = now;
	}
	return held_from;
}

/* Aims just behind the next sample, about once a millisecond at most. A sample is overdue if its
 * thread lost the CPU, and is then tried for less and less often. */
uint64_t fg_deep_patience(const fg_deep *deep, uint64_t period, uint64_t longest)
{
	const uint64_t now = fg_clock_now(), soonest = 100 * MICROSECOND;
	uint64_t step = period ? period : MILLISECOND;

	step *= 900 * MICROSECOND / step + 1;
	if (deep->samples < FIRST_SAMPLES && now < deep->started_at + ALERT_FOR &&
	    2 * step < longest)
		longest = 2 * step;
	for (size_t cpu = 0; cpu < FG_DEEP_CPU_SLOTS; cpu++) {
		const uint64_t due = deep->last_cut[cpu] + step + 20 * MICROSECOND;
		uint64_t wait = due > now ? due - now : now - due + soonest;

		if (wait > step)
			wait = step;
		if (deep->last_cut[cpu] && now < due + ALERT_FOR && wait < longest)
			longest = wait;
	}
	return longest;
}

void fg_deep_learn(fg_deep *deep, const fg_record *record, const fg_user_stack *stack)
{
	const fg_perf_sample *sample = &record->sample;
	_Atomic int16_t *needless = &deep->needless[record->tid % FG_DEEP_THREAD_SLOTS];
	const bool inferred =
		sample->recovered && stack->bytes_used > sample->stack_size - sample->recovered;
	const bool cut = stack->end == FG_STACK_TOO_DEEP || stack->end == FG_STACK_MISSING_PAGE;

	deep->written++;
	deep->inferred += inferred;
	deep->cut += cut;
	if (inferred || cut)
		*needless = AFTER_A_CUT;
	else if ((sample->recovered || *needless < 0) && *needless < ENOUGH_NEEDLESS)
		++*needless;
}

void fg_deep_tell(const fg_deep *deep, const fg_notes *notes)
{
	if (deep->inferred)
		fg_note(notes,
			"%" PRIu64 " stacks (%.1f%%) have outer frames inferred from the running "
			"program, beyond the kernel's copy; --no-recover leaves them out",
			deep->inferred, 100.0 * (double)deep->inferred / (double)deep->written);
	if (deep->cut && deep->refusal)
		fg_note(notes,
			"cut stacks could not be recovered, because reading the program's memory "
			"was refused (%s). Causes are kernel.yama.ptrace_scope, a seccomp filter "
			"against process_vm_readv, and set-user-ID programs",
			strerror(deep->refusal));
	if (deep->cut && deep->too_large)
		fg_note(notes, "stacks of more than %d MiB are not recovered", LARGEST_STACK >> 20);
}

void fg_deep_free(fg_deep *deep)
{
	forget_threads(deep, UINT64_MAX);
	free(deep->scratch);
	deep->scratch = NULL;
}
