#include "record/capture/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/kernel_file.h"

static fg_watched_process *latest_of(const fg_processes *table, uint32_t pid)
{
	fg_watched_process *found;

	HASH_FIND(hh, table->latest, &pid, sizeof pid, found);
	return found;
}

fg_watched_process *fg_process_retain(fg_watched_process *process)
{
	if (process)
		process->references++;
	return process;
}

void fg_process_release(fg_watched_process *process)
{
	if (!process || --process->references > 0)
		return;
	if (process->memory >= 0)
		close(process->memory);
	free(process->stacks);
	free(process);
}

fg_watched_process *fg_processes_find(fg_processes *table, uint32_t pid, uint64_t time)
{
	if (table->count == 0)
		return NULL;
	pthread_mutex_lock(&table->lock);

	fg_watched_process *found = latest_of(table, pid);

	while (found && found->since > time)
		found = found->earlier;
	fg_process_retain(found);
	pthread_mutex_unlock(&table->lock);
	return found;
}

static void retire_from(fg_processes *table, fg_watched_process *first)
{
	for (fg_watched_process *next; first; first = next) {
		next = first->earlier;
		first->is_retired = true;
		table->count--;
		table->doubtful -= first->may_be_gone;
		fg_process_release(first);
	}
}

/* Records arrive out of order, so a later program may be there already. */
static bool insert(fg_processes *table, fg_watched_process *made)
{
	fg_watched_process *later = latest_of(table, made->pid);

	if (later && later->since > made->since) {
		while (later->earlier && later->earlier->since > made->since)
			later = later->earlier;
		made->earlier = later->earlier;
		later->earlier = made;
		return true;
	}
	HASH_ADD(hh, table->latest, pid, sizeof made->pid, made);
	if (FG_TABLE_HOLDS(made) && later) {
		HASH_DEL(table->latest, later);
		made->earlier = later;
	}
	return FG_TABLE_HOLDS(made);
}

fg_watched_process *fg_processes_add(fg_processes *table, uint32_t pid, uint64_t since,
				     fg_runtime_binary *binary, uint64_t bias)
{
	fg_watched_process *made = malloc(sizeof *made);
	char path[32];

	if (!made)
		return NULL;
	snprintf(path, sizeof path, "/proc/%u/mem", pid);
	*made = (fg_watched_process){.pid = pid,
				     .since = since,
				     .memory = open(path, O_RDONLY | O_CLOEXEC),
				     .binary = binary,
				     .bias = bias,
				     .references = 2,
				     /* The writing thread may come after the record of its end. */
				     .may_be_gone = !binary};
	const int failure = made->memory < 0 ? errno : 0;

	/* A process that is ending refuses too, and has no memory left. */
	if (binary && (failure == EMFILE || failure == ENFILE ||
		       ((failure == EACCES || failure == EPERM) &&
			fg_kernel_status_number((pid_t)pid, "VmSize:", 0) > 0)))
		binary->open_failure = failure;
	made->has_own_pids =
		binary && fg_kernel_status_number((pid_t)pid, "NSpid:", FG_LAST_COLUMN) != pid;
	pthread_mutex_lock(&table->lock);

	const bool is_listed = insert(table, made);

	table->count += is_listed;
	table->doubtful += is_listed && made->may_be_gone;
	pthread_mutex_unlock(&table->lock);
	if (is_listed)
		return made;
	made->references = 1;
	fg_process_release(made);
	return NULL;
}

/* Reading any address gives 0 bytes, and no error, once the last thread has let the memory go. */
static bool is_gone(const fg_watched_process *process)
{
	char byte;

	return process->memory < 0 || pread(process->memory, &byte, 1, 0) == 0;
}

static void retire_before(fg_processes *table, fg_watched_process *process, uint64_t time)
{
	if (process->since < time) {
		HASH_DEL(table->latest, process);
		retire_from(table, process);
		return;
	}
	while (process->earlier && process->earlier->since >= time)
		process = process->earlier;
	retire_from(table, process->earlier);
	process->earlier = NULL;
}

void fg_processes_retire(fg_processes *table, const fg_record *record)
{
	const bool is_exit = record->kind == FG_RECORD_EXIT;

	if (table->count == 0 || (!is_exit && record->kind != FG_RECORD_EXEC &&
				  (record->kind != FG_RECORD_FORK || record->pid != record->tid)))
		return;
	pthread_mutex_lock(&table->lock);

	fg_watched_process *process = latest_of(table, record->pid), *next;

	if (process && is_exit && record->pid == record->tid && process->since < record->time &&
	    !process->may_be_gone) {
		process->may_be_gone = true;
		table->doubtful++;
	} else if (process && !is_exit) {
		retire_before(table, process, record->time);
	}
	/* The other threads may run on, and the last one's record comes before its memory goes. */
	for (process = table->doubtful ? table->latest : NULL; process; process = next) {
		next = process->hh.next;
		if (process->may_be_gone && is_gone(process))
			retire_before(table, process, UINT64_MAX);
	}
	pthread_mutex_unlock(&table->lock);
}

bool fg_process_needs_stop(const fg_watched_process *process)
{
	return process && process->memory >= 0 && process->binary &&
	       process->binary->image.runtime->needs_stop &&
	       process->binary->opening != FG_OPENING_UNSUPPORTED;
}

bool fg_processes_need_stops(fg_processes *table)
{
	bool is_needed = false;

	if (table->count == 0)
		return false;
	pthread_mutex_lock(&table->lock);
	for (const fg_watched_process *process = table->latest; process && !is_needed;
	     process = process->hh.next)
		is_needed = fg_process_needs_stop(process) &&
			    !(process->may_be_gone && is_gone(process));
	pthread_mutex_unlock(&table->lock);
	return is_needed;
}

size_t fg_process_read(void *context, uint64_t address, uint8_t *code, size_t size)
{
	const fg_watched_process *process = context;
	const ssize_t got = pread(process->memory, code, size, (off_t)address);

	return got > 0 ? (size_t)got : 0;
}

void fg_processes_free(fg_processes *table)
{
	fg_watched_process *process = table->latest, *next;

	HASH_CLEAR(hh, table->latest);
	for (; process; process = next) {
		next = process->hh.next;
		retire_from(table, process);
	}
}
