#include "record/live_stack.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "lib/io/kernel_file.h"

int fg_live_stack_find(uint32_t tid, uint64_t sp, uint64_t *bottom, uint64_t *top)
{
	fg_kernel_file maps;
	uint64_t below = 0;
	int failure = ENOENT;

	if (!fg_kernel_file_open(&maps, "/proc/%" PRIu32 "/maps", tid))
		return errno;
	for (char *line, *rest; (line = fg_kernel_file_next(&maps, '\n'));) {
		const uint64_t start = strtoull(line, &rest, 16);
		const uint64_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;

		if (end <= sp) {
			below = end;
			continue;
		}
		if (start <= sp && strncmp(rest, " rw", 3) == 0 && !strchr(rest, '/')) {
			/* The first thread's stack grows as it is used. */
			*bottom = strstr(rest, "[stack]") ? below : start;
			*top = end;
			failure = 0;
		}
		break;
	}
	fg_kernel_file_close(&maps);
	return failure;
}

int fg_live_stack_read(uint32_t tid, uint64_t start, void *out, size_t size)
{
	const struct iovec ours = {out, size}, theirs = {(void *)(uintptr_t)start, size};
	const ssize_t got = process_vm_readv((pid_t)tid, &ours, 1, &theirs, 1, 0);

	if (got < 0)
		return errno;
	return (size_t)got == size ? 0 : EFAULT;
}
