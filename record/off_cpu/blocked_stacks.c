#include "record/off_cpu/blocked_stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/hash_table.h"
#include "record/proc/remote_memory.h"

enum {
	STACK_SIZE = 256 * 1024,
	/* The rest wait for the next look, so that the rings are emptied in between. */
	MOST_PER_LOOK = 32,
};

typedef struct fg_blocked_thread {
	uint32_t tid, pid;
	uint64_t switched_at;
	bool blocked;
	UT_hash_handle hh;
} blocked_thread;

void fg_blocked_stacks_notice(fg_blocked_stacks *blocked, const fg_record *record)
{
	blocked_thread *thread;

	if (record->kind != FG_RECORD_SWITCH)
		return;
	HASH_FIND(hh, blocked->known, &record->tid, sizeof record->tid, thread);
	if (!thread)
		FG_TABLE_ADD_NEW(blocked->known, tid, record->tid, thread);
	/* The rings are read one after another, so an earlier switch may arrive later. */
	if (thread && record->time >= thread->switched_at) {
		thread->pid = record->pid;
		thread->switched_at = record->time;
		thread->blocked = record->switched == FG_SWITCH_BLOCKED;
	}
}

/* The line is "running", or ends with the stack pointer and the program counter. */
static bool read_position(fg_blocked_stacks *blocked, const blocked_thread *thread,
			  fg_perf_sample *sample)
{
	char text[256];

	snprintf(text, sizeof text, "/proc/%u/task/%u/syscall", thread->pid, thread->tid);

	const int fd = open(text, O_RDONLY | O_CLOEXEC);
	const ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text - 1);

	blocked->refusals += length < 0 && (errno == EACCES || errno == EPERM);
	if (fd >= 0)
		close(fd);
	if (length <= 0)
		return false;
	text[length] = '\0';

	const char *pc = strrchr(text, ' '),
		   *sp = pc ? memrchr(text, ' ', (size_t)(pc - text)) : NULL;

	if (!sp)
		return false;
	sample->blocked_sp = strtoull(sp, NULL, 16);
	sample->blocked_pc = strtoull(pc, NULL, 16);
	sample->is_32_bit = sample->blocked_sp <= UINT32_MAX;
	return sample->blocked_pc != 0;
}

static void look_at(fg_blocked_stacks *blocked, const blocked_thread *thread, fg_record_sink *sink,
		    void *context)
{
	fg_record record = {.kind = FG_RECORD_OFF_CPU, .pid = thread->pid, .tid = thread->tid};
	fg_perf_sample *sample = &record.sample;

	if (!read_position(blocked, thread, sample))
		return;

	const size_t size =
		fg_remote_memory_read(thread->tid, sample->blocked_sp, blocked->stack, STACK_SIZE);

	blocked->refusals += size == 0 && errno == EPERM;
	if (size == 0)
		return;
	record.time = fg_clock_now();
	sample->period = record.time - thread->switched_at;
	sample->stack = blocked->stack;
	sample->stack_size = size;
	sample->stack_is_full = size == STACK_SIZE;
	sink(context, &record);
}

void fg_blocked_stacks_look(fg_blocked_stacks *blocked, fg_look_policy *is_early,
			    fg_record_sink *sink, void *context)
{
	/* With slack our timer fires together with the program's, just as its waits end. */
	if (!blocked->timers_are_exact)
		prctl(PR_SET_TIMERSLACK, 1);
	blocked->timers_are_exact = true;
	if (blocked->known && !blocked->stack)
		blocked->stack = malloc(STACK_SIZE);

	blocked_thread *thread, *next;
	const uint64_t now = fg_clock_now();
	size_t looks = 0;

	HASH_ITER(hh, blocked->known, thread, next)
	{
		if (!blocked->stack || looks == MOST_PER_LOOK)
			break;
		if (thread->blocked && thread->switched_at + FG_BLOCKED_STACKS_TICK > now &&
		    !is_early(context, thread->pid, thread->switched_at))
			continue;
		if (thread->blocked) {
			look_at(blocked, thread, sink, context);
			looks++;
		}
		HASH_DEL(blocked->known, thread); /* NOLINT(clang-analyzer-unix.Malloc) */
		free(thread);
	}
}

void fg_blocked_stacks_free(fg_blocked_stacks *blocked)
{
	FG_TABLE_FREE(blocked->known, free);
	free(blocked->stack);
	blocked->stack = NULL;
}
