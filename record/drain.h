/* Empties the rings into the queue, in time order, and counts what does not get there. It never
 * waits for the queue's reader. */
#ifndef FG_RECORD_DRAIN_H
#define FG_RECORD_DRAIN_H

#include "record/binaries.h"
#include "record/generated_code.h"
#include "record/queue.h"
#include "record/regions.h"
#include "record/relief.h"
#include "record/runtimes.h"
#include "record/sampler.h"
#include "record/sleepers.h"
#include "record/switch_budget.h"

typedef struct fg_drain_losses {
	uint64_t in_rings, in_queue; /* Samples. */
	uint64_t changes;	     /* Records of mappings and tasks. */
	uint64_t unqueued; /* Those of them, or of switches and regions, that found no memory. */
	uint64_t throttles;
	bool ring_was_full; /* At the last look: an older kernel has not yet told of that loss. */
} fg_drain_losses;

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_drain {
	fg_sampler *sampler;
	fg_binaries *binaries;
	fg_queue *queue;
	fg_runtimes *runtimes;
	fg_regions *regions;

	size_t tasks; /* About how many threads the program has. Set it after attaching. */
	fg_relief relief;
	fg_generated_code generated;
	fg_sleepers sleepers;
	fg_switch_budget switch_budget;
	struct pollfd *watched;
	fg_drain_losses losses;
	fg_queued **pending;
	size_t count, capacity;
	uint64_t arrivals, latest;
	bool changes_missed;
	uint64_t missed_from, missed_until; /* Between these, some were kept and some were not. */
	struct fg_reread *reread; /* Processes looked up in /proc since changes were missed. */
	uint64_t scratch[FG_LARGEST_RECORD / sizeof(uint64_t)];
} fg_drain;

/* Sleeps until a ring needs emptying or `fd` is readable, and at most so many nanoseconds. */
void fg_drain_wait(fg_drain *drain, int fd, uint64_t longest);

void fg_drain_round(fg_drain *drain);

/* Takes a record that comes from no ring. Its context is the drain. */
fg_record_sink fg_drain_hold;

/* After the sampler has stopped: passes on all that is left, and closes the queue. */
void fg_drain_finish(fg_drain *drain);

#endif
