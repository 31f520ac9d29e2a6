/* Counts for the regions of one run.
 *
 * A thread has counters of its own while it is in a region, which no other task inherits. They are
 * read at each mark. Regions of the whole program read the command's counters. */
#ifndef FG_RECORD_STAT_VISITS_H
#define FG_RECORD_STAT_VISITS_H

#include "record/regions/channel.h"
#include "record/stat/counters.h"
#include "record/stat/results.h"

/* Marks that could not be taken at their word. Start from {0}. */
typedef struct fg_visit_troubles {
	uint64_t unended, unbegun, too_deep, unwatched;
	fg_error why_unwatched;
} fg_visit_troubles;

/* Start from {command, troubles}. */
typedef struct fg_visits {
	const fg_counters *command;
	fg_visit_troubles *troubles;
	fg_strings paths;
	struct fg_region_sum *sums; /* One for each path. */
	struct fg_visitor **visitors;
	size_t sum_capacity, visitor_count, visitor_capacity;
	bool out_of_memory;
} fg_visits;

/* Its context is an fg_visits. */
fg_region_sink fg_visits_mark;

/* Ends the regions that are still open, at `time`. */
void fg_visits_end(fg_visits *visits, uint64_t time);

/* False if memory ran out. If it did earlier, the sums are short: do not call it then. */
bool fg_visits_add_to(const fg_visits *visits, fg_count_results *results);

/* Call fg_visits_end first. */
void fg_visits_free(fg_visits *visits);

void fg_visit_troubles_tell(const fg_visit_troubles *troubles, const fg_notes *notes);

#endif
