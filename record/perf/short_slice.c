#include "record/perf/short_slice.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLICE_NANOSECONDS 100000

void fg_ask_for_short_slices(void)
{
	/* The first version of struct sched_attr, which older C libraries lack. */
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attr = {0};

	if (syscall(SYS_sched_getattr, 0, &attr, sizeof attr, 0) != 0)
		return;
	attr.runtime = SHORTEST_SLICE_NANOSECONDS;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}
