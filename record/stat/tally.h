/* The arithmetic of counting: from the kernel's readings to a mean and a spread over runs. */
#ifndef FG_RECORD_STAT_TALLY_H
#define FG_RECORD_STAT_TALLY_H

#include <stdbool.h>
#include <stdint.h>

/* As read(2) gives it. The counter was wanted for `enabled` nanoseconds, and had a place in the
 * hardware for `running` of them. */
typedef struct fg_counter_value {
	uint64_t value, enabled, running;
} fg_counter_value;

/* For a count that is known without a counter. */
static inline fg_counter_value fg_reading_exact(uint64_t value)
{
	return (fg_counter_value){value, 1, 1};
}

/* Adds the same event on another kind of core. The two were wanted over the same time, and each
 * could run only while the program was on its cores. */
void fg_reading_join(fg_counter_value *reading, fg_counter_value other_cores);

/* Adds what happened between two readings of one counter. */
void fg_reading_add_span(fg_counter_value *sum, fg_counter_value from, fg_counter_value to);

/* One quantity over the runs. Start from {0}. */
typedef struct fg_count_totals {
	uint64_t runs; /* Those in which the counter ran. The next four describe only these. */
	double mean, squared_deviations, least, most;
	double enabled, running;
	bool scaled; /* In some run it was off for part or all of the time. */
} fg_count_totals;

/* Adds one run, scaled up to the whole time. */
void fg_count_totals_add(fg_count_totals *tally, fg_counter_value reading);

/* The sample standard deviation, or NAN with fewer than two runs. */
double fg_count_totals_deviation(const fg_count_totals *tally);

#endif
