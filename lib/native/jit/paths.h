/* Where a process keeps the files that name its code, and whether they can be trusted. */
#ifndef FG_NATIVE_JIT_PATHS_H
#define FG_NATIVE_JIT_PATHS_H

#include <sys/types.h>

#include "lib/base/str.h"
#include "lib/native/process/records.h"

typedef struct fg_jit_identity {
	uint32_t inner_pid; /* The pid by which it knows itself. */
	uid_t uid;
} fg_jit_identity;

/* Leaves `*identity` as it is if the process is gone. */
void fg_jit_identify(uint32_t pid, fg_jit_identity *identity);
bool fg_jit_is_running(uint32_t pid);

/* Nanoseconds since it started, or 0 if it is gone. */
uint64_t fg_jit_age(uint32_t pid);

/* A descriptor for the process's own /tmp, or for ours if the process is gone; or -1. */
int fg_jit_open_tmp(uint32_t pid);

/* Opens a plain file of `owner`, of root or of this user, through no link. Otherwise returns -1,
 * and sets `*refusal` if there is such a file. */
int fg_jit_open_trusted(int folder, const char *name, uid_t owner, const char **refusal);

/* Whether the path ends in jit-PID.dump, or jit-PID-ANYTHING.dump. */
bool fg_jit_is_dump(fg_str path);

#endif
