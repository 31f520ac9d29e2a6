#include "lib/native/process/tasks.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/hash_table.h"

typedef struct thread {
	uint32_t tid;
	char name[FG_COMM_SIZE];
	const char *runtime_name; /* Or NULL. */
	UT_hash_handle hh;
} thread;

typedef struct fg_process {
	uint32_t pid;
	char name[FG_COMM_SIZE]; /* For a thread whose creation was missed. */
	fg_address_space space;
	thread *threads;
	UT_hash_handle hh;
} process;

static process *find_process(const fg_tasks *tasks, uint32_t pid)
{
	process *found;

	HASH_FIND(hh, tasks->processes, &pid, sizeof pid, found);
	return found;
}

static thread *find_thread(const process *owner, uint32_t tid)
{
	thread *found;

	HASH_FIND(hh, owner->threads, &tid, sizeof tid, found);
	return found;
}

static void free_process(process *owner)
{
	FG_TABLE_FREE(owner->threads, free);
	fg_address_space_free(&owner->space);
	free(owner);
}

static process *need_process(fg_tasks *tasks, uint32_t pid)
{
	process *owner = find_process(tasks, pid);

	if (!owner)
		FG_TABLE_ADD_NEW(tasks->processes, pid, pid, owner);
	return owner;
}

static bool name_thread(process *owner, uint32_t tid, const char *name)
{
	thread *named = find_thread(owner, tid);

	if (!named)
		FG_TABLE_ADD_NEW(owner->threads, tid, tid, named);
	if (!named)
		return false;
	snprintf(named->name, sizeof named->name, "%s", name);
	if (tid == owner->pid)
		memcpy(owner->name, named->name, sizeof owner->name);
	return true;
}

static void start_afresh(process *owner)
{
	FG_TABLE_FREE(owner->threads, free);
	owner->space.count = 0;
	owner->space.omits_frame_pointers = false;
}

static bool apply_fork(fg_tasks *tasks, process *child, const fg_record *record)
{
	char name[FG_COMM_SIZE];

	snprintf(name, sizeof name, "%s",
		 fg_tasks_name(tasks, record->parent.pid, record->parent.tid));
	if (record->pid != record->parent.pid) {
		/* The kernel does not repeat the mappings that a child inherits. */
		start_afresh(child);
		if (!fg_address_space_copy(&child->space,
					   fg_tasks_space(tasks, record->parent.pid)))
			return false;
	}
	return name_thread(child, record->tid, name);
}

/* A process lasts until its last thread ends, which need not be the first. */
static void apply_exit(fg_tasks *tasks, const fg_record *record)
{
	process *owner = find_process(tasks, record->pid);
	thread *ended = owner ? find_thread(owner, record->tid) : NULL;

	if (!ended)
		return;
	HASH_DEL(owner->threads, ended);
	free(ended);
	if (!owner->threads) {
		HASH_DEL(tasks->processes, owner);
		free_process(owner);
	}
}

bool fg_tasks_apply(fg_tasks *tasks, const fg_record *record)
{
	const fg_mapped_file *map = &record->map;
	process *owner;

	switch (record->kind) {
	case FG_RECORD_MAP:
		owner = need_process(tasks, record->pid);
		if (owner)
			owner->space.omits_frame_pointers |= map->omits_frame_pointers;
		return owner &&
		       fg_address_space_map(&owner->space, (fg_mapping){map->start, map->end,
									map->offset, map->module});
	case FG_RECORD_EXEC:
	case FG_RECORD_RENAME:
		owner = need_process(tasks, record->pid);
		if (owner && record->kind == FG_RECORD_EXEC)
			start_afresh(owner);
		return owner && name_thread(owner, record->tid, record->comm);
	case FG_RECORD_FORK:
		owner = need_process(tasks, record->pid);
		return owner && apply_fork(tasks, owner, record);
	case FG_RECORD_EXIT:
		apply_exit(tasks, record);
		return true;
	default:
		return true;
	}
}

const fg_address_space *fg_tasks_space(const fg_tasks *tasks, uint32_t pid)
{
	static const fg_address_space empty;
	const process *owner = find_process(tasks, pid);

	return owner ? &owner->space : &empty;
}

const char *fg_tasks_name(const fg_tasks *tasks, uint32_t pid, uint32_t tid)
{
	const process *owner = find_process(tasks, pid);
	const thread *named = owner ? find_thread(owner, tid) : NULL;

	if (named)
		return named->runtime_name ? named->runtime_name : named->name;
	return owner ? owner->name : "";
}

void fg_tasks_rename(fg_tasks *tasks, uint32_t pid, uint32_t tid, const char *name)
{
	const process *owner = find_process(tasks, pid);
	thread *named = owner ? find_thread(owner, tid) : NULL;

	if (named)
		named->runtime_name = name;
}

size_t fg_tasks_process_count(const fg_tasks *tasks)
{
	return HASH_COUNT(tasks->processes);
}

void fg_tasks_free(fg_tasks *tasks)
{
	FG_TABLE_FREE(tasks->processes, free_process);
}
