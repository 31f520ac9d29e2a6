#include "record/capture/capturer.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/io/kernel_file.h"

#define INNER_TID_LIFETIME 1000000000 /* Numbers are reused. */

typedef struct fg_inspected {
	fg_watched_process *process;
	fg_inspection inspection;
	UT_hash_handle hh;
} inspected;

typedef struct inner_tid {
	uint32_t tid;
	uint64_t read_at;
} inner_tid;

static void free_inspected(inspected *entry)
{
	fg_inspection_free(&entry->inspection);
	fg_process_release(entry->process);
	free(entry);
}

static fg_inspection *inspect(fg_capturer *capturer, fg_watched_process *process)
{
	inspected *entry;

	/* NOLINTBEGIN(bugprone-sizeof-expression): the key is a pointer. */
	HASH_FIND(hh, capturer->inspected, &process, sizeof process, entry);
	if (entry)
		return &entry->inspection;
	FG_TABLE_ADD_NEW(capturer->inspected, process, process, entry);
	/* NOLINTEND(bugprone-sizeof-expression) */
	if (!entry)
		return NULL;
	fg_process_retain(process);
	entry->inspection = (fg_inspection){.image = &process->binary->image,
					    .bias = process->bias,
					    .lines = capturer->lines,
					    .names = &capturer->names,
					    .memory = &capturer->memory,
					    .capture = &capturer->capture};
	return &entry->inspection;
}

static uint32_t find_inner_tid(fg_inspection *in, uint32_t tid)
{
	const fg_cache_key key = {0, tid, 0};
	inner_tid *known = fg_cache_find(&in->cache, key);

	if (!known || in->time - known->read_at > INNER_TID_LIFETIME) {
		known = fg_cache_put(&in->cache, key, sizeof *known);
		if (known)
			*known = (inner_tid){(uint32_t)fg_kernel_status_number(
						     (pid_t)tid, "NSpid:", FG_LAST_COLUMN),
					     in->time};
	}
	return known ? known->tid : tid;
}

static void report_opening(fg_processes *processes, fg_runtime_binary *binary,
			   const fg_inspection *in)
{
	if (in->opening == FG_OPENING_LATER || binary->opening != FG_OPENING_LATER)
		return;
	pthread_mutex_lock(&processes->lock);
	memcpy(binary->version, in->version, sizeof binary->version);
	binary->advice = in->advice;
	binary->opening = in->opening;
	pthread_mutex_unlock(&processes->lock);
}

bool fg_capturer_read(fg_capturer *capturer, fg_watched_process *process, const fg_record *sample,
		      bool is_stopped)
{
	const fg_perf_sample *taken = &sample->sample;

	if (!process->binary || process->binary->opening == FG_OPENING_UNSUPPORTED ||
	    process->memory < 0 || taken->is_32_bit || (!taken->registers && !taken->blocked_pc))
		return false;
	fg_inspection *in = capturer->last = inspect(capturer, process);

	if (!in)
		return false;
	in->registers = (fg_registers){0};
	if (taken->registers) {
		fg_arch_load_registers(&fg_arch_x86_64, taken->registers, &in->registers);
	} else {
		fg_registers_set(&in->registers, FG_RSP, taken->blocked_sp);
		fg_registers_set(&in->registers, FG_RIP, taken->blocked_pc);
	}
	in->time = sample->time;
	in->is_first_thread = sample->tid == sample->pid;
	in->is_stopped = is_stopped;
	in->code = capturer->tasks ? fg_tasks_space(capturer->tasks, sample->pid) : NULL;
	in->pinned = taken->capture;
	in->tid = process->has_own_pids ? find_inner_tid(in, sample->tid) : sample->tid;
	capturer->memory.read = fg_process_read;
	capturer->memory.context = process;
	fg_peek_begin(&capturer->memory, (fg_memory){in->registers.values[FG_RSP], taken->stack,
						     taken->stack_size, .word_size = FG_WORD});

	const bool is_read = fg_inspection_capture(in, capturer->holds_thread);

	capturer->capture.module = process->binary->module;
	report_opening(capturer->processes, process->binary, in);
	return is_read;
}

void fg_capturer_retract(fg_capturer *capturer)
{
	fg_inspection_retract(capturer->last);
}

void fg_capturer_tidy(fg_capturer *capturer)
{
	for (inspected *entry = capturer->inspected, *next; entry; entry = next) {
		next = entry->hh.next;
		if (entry->process->is_retired) {
			/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
			HASH_DEL(capturer->inspected, entry);
			free_inspected(entry);
		}
	}
}

void fg_capturer_free(fg_capturer *capturer)
{
	FG_TABLE_FREE(capturer->inspected, free_inspected);
	fg_capture_free(&capturer->capture);
	fg_strings_free(&capturer->names);
}
