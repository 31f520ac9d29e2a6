/* What the runs counted, for the whole command and for each region, and how it is written. */
#ifndef FG_RECORD_STAT_RESULTS_H
#define FG_RECORD_STAT_RESULTS_H

#include "lib/base/buffer.h"
#include "lib/base/strings.h"
#include "record/stat/plan.h"
#include "record/stat/tally.h"

typedef enum fg_count_format {
	FG_COUNT_TEXT,
	FG_COUNT_CSV,
	FG_COUNT_JSON,
} fg_count_format;

/* One part of one run: the whole command, or all the visits to a region. */
typedef struct fg_part_counts {
	fg_counter_value readings[FG_MOST_COUNTERS];
	uint64_t elapsed, visits;
	bool approximate; /* The program ran on while the counters were read. */
} fg_part_counts;

/* Start from {plan, program}. */
typedef struct fg_count_results {
	const fg_count_plan *plan;
	const char *program; /* Without its arguments, which may be secrets. */
	uint64_t runs;
	int exit_code;
	fg_strings parts; /* Regions by their paths, and "" for the whole command. */
	struct fg_part_tallies {
		fg_count_totals counts[FG_MOST_COUNTERS], elapsed, visits;
		bool approximate;
	} * tallies;
	size_t tally_capacity;
} fg_count_results;

/* Call it once for each part in a run, the whole command first. False if memory ran out. */
bool fg_count_results_add(fg_count_results *results, fg_str part, const fg_part_counts *counts);

void fg_count_results_write(const fg_count_results *results, fg_count_format format,
			    fg_buffer *out);
void fg_count_results_free(fg_count_results *results);

#endif
