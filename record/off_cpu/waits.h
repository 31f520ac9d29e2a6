/* Turns threads' switches and their stacks into time off the CPU.
 *
 * The switches give every wait's exact length. Its stack comes from the kernel's sample at the
 * switch, or from a look at the sleeping thread (record/off_cpu/blocked_stacks.h). A wait of a tick
 * or more is passed on by itself. Briefer ones are summed by stack. Where not all of them can have
 * one, a sample of them is chosen without regard to the program, and their exact total is shared
 * out among the chosen. A chosen wait whose stack was missed keeps its share, as FG_STACK_UNSEEN.
 */
#ifndef FG_RECORD_OFF_CPU_WAITS_H
#define FG_RECORD_OFF_CPU_WAITS_H

#include "lib/base/buffer.h"
#include "lib/native/unwind/unwind.h"

typedef struct fg_wait_stack {
	fg_buffer frames; /* In the stream's text. */
	fg_stack_end end;
	const char *module_path;       /* Of the outermost frame. */
	bool has_runtime, has_unknown; /* Frames of a runtime, and unknown ones among them. */
} fg_wait_stack;

/* Time off the CPU that ended at the record's time. */
typedef struct fg_wait {
	fg_record record;	    /* A sample with the duration as its period, and no stack. */
	const fg_wait_stack *stack; /* NULL for preemption. */
} fg_wait;

typedef void fg_wait_sink(void *context, const fg_wait *wait);

/* Fills `stack`, which is empty, from an FG_RECORD_OFF_CPU. */
typedef void fg_wait_unwinder(void *context, const fg_record *off_cpu, fg_wait_stack *stack);

/* Set the first group of fields, and the rest to zero. For the writing thread. */
typedef struct fg_waits {
	fg_wait_sink *sink;
	fg_wait_unwinder *unwind;
	void *context;
	uint64_t delayed_until; /* Waits are divided at this time. 0 for none. */
	bool samples_switches;	/* The kernel does. */
	uint64_t switch_weight; /* That of the last FG_RECORD_SWITCH_WEIGHT; 1 at first. */

	struct fg_waiter *threads;
	fg_wait_stack spare;
	/* In nanoseconds. Of the time blocked, some has its stack by sampling and some has none. */
	uint64_t blocked, estimated, stackless, preempted;
	uint64_t gaps; /* Waits whose end was lost. */
	bool failed;   /* Memory ran out. */
} fg_waits;

/* Takes every record in time order, before the tasks do. */
void fg_waits_add(fg_waits *waits, const fg_record *record);

/* Ends every wait at `time`. */
void fg_waits_finish(fg_waits *waits, uint64_t time);

/* `refusals` counts the stacks that the kernel would not show. */
void fg_waits_tell(const fg_waits *waits, uint64_t refusals, const fg_notes *notes);
void fg_waits_free(fg_waits *waits);

#endif
