#include "record/capture/deep_stacks.h"

#include "lib/base/array.h"
#include "record/proc/procfs.h"

enum {
	MOST_STACKS = 4096 /* Of one process. */
};

uint64_t fg_sample_stack_pointer(const fg_perf_sample *sample)
{
	const fg_arch *arch = fg_arch_of_host();
	fg_registers registers = {0};

	if (!arch || !sample->registers)
		return sample->blocked_sp;
	fg_arch_load_registers(arch, sample->registers, &registers);
	return registers.values[arch->sp];
}

/* For a holder of the table's lock. */
static fg_stack_range *find_range(const fg_watched_process *process, uint64_t sp)
{
	for (size_t i = 0; i < process->stack_count; i++)
		if (sp >= process->stacks[i].start && sp < process->stacks[i].end)
			return &process->stacks[i];
	return NULL;
}

static uint64_t find_end(fg_processes *table, const fg_watched_process *process, uint64_t sp)
{
	pthread_mutex_lock(&table->lock);

	const fg_stack_range *range = find_range(process, sp);
	const uint64_t end = range && range->is_wanted ? range->end : 0;

	pthread_mutex_unlock(&table->lock);
	return end;
}

/* False if the stack is not known. */
static bool want_known(fg_processes *table, const fg_watched_process *process, uint64_t sp,
		       bool is_unwound)
{
	pthread_mutex_lock(&table->lock);

	fg_stack_range *range = find_range(process, sp);

	if (range)
		range->is_wanted |= is_unwound;
	pthread_mutex_unlock(&table->lock);
	return range != NULL;
}

size_t fg_deep_stack_rest(fg_processes *table, const fg_watched_process *process,
			  const fg_perf_sample *sample)
{
	const uint64_t sp = fg_sample_stack_pointer(sample), end = find_end(table, process, sp);

	return end > sp + sample->stack_size && end - sp <= FG_DEEPEST_STACK
		       ? end - sp - sample->stack_size
		       : 0;
}

size_t fg_deep_stack_want(fg_processes *table, const fg_record *sample, bool is_unwound)
{
	const uint64_t sp = fg_sample_stack_pointer(&sample->sample);
	fg_watched_process *process = fg_processes_find(table, sample->pid, sample->time);
	fg_stack_range range;
	size_t rest = 0;

	if (!process)
		process = fg_processes_add(table, sample->pid, sample->time, NULL, 0);
	if (process && process->memory >= 0 && !want_known(table, process, sp, is_unwound) &&
	    fg_procfs_find_stack(sample->pid, sp, &range.start, &range.end, &range.is_wanted)) {
		range.is_wanted |= is_unwound;
		pthread_mutex_lock(&table->lock);
		if (process->stack_count == MOST_STACKS)
			process->stack_count = 0;
		if (FG_RESERVE(process->stacks, process->stack_capacity, process->stack_count + 1))
			process->stacks[process->stack_count++] = range;
		pthread_mutex_unlock(&table->lock);
	}
	if (process)
		rest = fg_deep_stack_rest(table, process, &sample->sample);
	fg_process_release(process);
	return rest;
}
