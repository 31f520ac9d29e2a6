#include "collapse/read_options.h"

#include <sched.h>
#include <stdlib.h>

enum {
	/* Each builds a tree of its own, so more would cost memory and save little time. */
	MOST_DEFAULT_THREADS = 8
};

uint64_t fg_read_options_threads(const fg_read_options *options)
{
	cpu_set_t allowed;

	if (options->threads > 0)
		return options->threads;
	/* This fails only if the machine has more CPUs than the set can hold. */
	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return MOST_DEFAULT_THREADS;
	const int count = CPU_COUNT(&allowed);

	return count < MOST_DEFAULT_THREADS ? (uint64_t)count : MOST_DEFAULT_THREADS;
}

void fg_read_options_free(fg_read_options *options)
{
	free(options->label_roots.items);
	free(options->label_filters.items);
	fg_transform_options_free(&options->transforms);
	*options = (fg_read_options){0};
}
