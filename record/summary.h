/* How far a recording can be trusted, and what would make it better. */
#ifndef FG_RECORD_SUMMARY_H
#define FG_RECORD_SUMMARY_H

#include "record/drain.h"
#include "record/transcriber.h"

typedef struct fg_summary {
	fg_sampling sampling;
	fg_score score;
	fg_drain_losses losses;
	uint64_t events, cpu_time, system_time; /* Counted apart from the samples. */
	uint64_t stack_copy_size;
	size_t outliving; /* Processes that were still running when the command ended. */
	bool kernel_denied, short_of_locked_memory, frame_pointers_only, samples_switches;
} fg_summary;

uint64_t fg_summary_lost(const fg_summary *summary);

/* The CPU time that neither a sample nor a counted loss stands for. 0 unless a clock was sampled.
 */
uint64_t fg_summary_unsampled(const fg_summary *summary);

/* One note for the figures, and one for each piece of advice. */
void fg_summary_tell(const fg_summary *summary, const fg_notes *notes);

#endif
