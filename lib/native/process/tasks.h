/* The living processes and threads, followed through records in time order. Start from {0}.
 *
 * A sample holds only addresses. To read them, one must know what was mapped there at that
 * moment. So the side-band records (records.h) are applied in order: a mapping changes the
 * process's address space, a fork copies it, and an exec starts it anew. */
#ifndef FG_NATIVE_PROCESS_TASKS_H
#define FG_NATIVE_PROCESS_TASKS_H

#include "lib/native/process/address_space.h"
#include "lib/native/process/records.h"

typedef struct fg_tasks {
	struct fg_process *processes;
} fg_tasks;

/* Ignores records that change nothing. False if memory ran out. */
bool fg_tasks_apply(fg_tasks *tasks, const fg_record *record);

/* Both last until the next record. An unknown process has no mappings and an empty name. */
const fg_address_space *fg_tasks_space(const fg_tasks *tasks, uint32_t pid);
const char *fg_tasks_name(const fg_tasks *tasks, uint32_t pid, uint32_t tid);

/* Gives a known thread the name that its runtime has for it. `name` must outlive the thread. */
void fg_tasks_rename(fg_tasks *tasks, uint32_t pid, uint32_t tid, const char *name);

size_t fg_tasks_process_count(const fg_tasks *tasks);
void fg_tasks_free(fg_tasks *tasks);

#endif
