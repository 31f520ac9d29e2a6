/* The kernel's side of a recording: two events and two rings on each CPU.
 *
 * One takes samples. The other counts CPU time and reports mappings and tasks, so that a flood of
 * samples cannot crowd out what is needed to read them. */
#ifndef FG_RECORD_SAMPLER_H
#define FG_RECORD_SAMPLER_H

#include <sys/types.h>

#include "record/deep.h"
#include "record/events.h"
#include "record/ring.h"

typedef struct fg_sampling {
	fg_event event;
	uint64_t frequency, period; /* One of them is 0. */
	uint64_t stack_size;	    /* 0 for the most that the rings allow. */
	bool wall;		    /* Time off the CPU counts too. */
	fg_deep_options deep;
} fg_sampling;

typedef struct fg_cpu_rings {
	fg_ring samples, changes;
} fg_cpu_rings;

typedef struct fg_sampler {
	struct perf_event_attr sample_attr, change_attr;
	fg_cpu_rings *cpus;
	size_t cpu_count;
	bool kernel_denied, short_of_locked_memory;
} fg_sampler;

typedef struct fg_sampler_counts {
	uint64_t events, cpu_time;
	uint64_t lost_samples, lost_changes; /* 0 before Linux 6.0. */
} fg_sampler_counts;

/* Lowers a rate that is above `limit` samples a second, with a note. */
void fg_sampling_limit_rate(fg_sampling *sampling, uint64_t limit, const fg_notes *notes);

/* Sampling starts when `pid` next calls exec, and follows its threads and children. */
fg_status fg_sampler_open(fg_sampler *sampler, const fg_sampling *sampling, pid_t pid,
			  fg_error *error);
fg_sampler_counts fg_sampler_stop(fg_sampler *sampler);
void fg_sampler_close(fg_sampler *sampler);

#endif
