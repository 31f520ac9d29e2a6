/* What the harnesses said of one run: each benchmark's cost, and how to find its samples. */
#ifndef FG_DIFF_HARNESSES_RESULTS_H
#define FG_DIFF_HARNESSES_RESULTS_H

#include "lib/base/strings.h"
#include "lib/stats/noise.h"

/* Nanoseconds on the clock of the samples. It is none if `to` is 0. A `from` of 0 is the start of
 * the run. */
typedef struct fg_time_span {
	uint64_t from, to;
} fg_time_span;

/* One measurement, as the harness gave it. Times are nanoseconds for one iteration. */
typedef struct fg_result_row {
	fg_str name;
	fg_str scope;	 /* What keeps it apart from another of that name, such as a package. */
	fg_str function; /* A word in the name of a frame above all its samples, or "". */
	double cost;
	double cpu;	   /* 0 if the harness does not say. */
	double resolution; /* What the last printed digit of the cost is worth. */
	bool is_rate; /* The harness averages iterations per second, so costs get a harmonic mean.
		       */
	/* If the cost is a mean: of how many values, and their standard deviation. */
	double count, deviation;

	fg_time_span gap; /* It was measured in this time, between two printed lines. */
	double duration;  /* It took this much of the end of that time. 0 means all of it. */
	uint32_t result;  /* Set by fg_results_finish. */
} fg_result_row;

/* The rows of one benchmark together. */
typedef struct fg_result {
	fg_str name, function;
	fg_moments costs, cpu, rates;
	double resolution;
} fg_result;

/* Start from {0}. */
typedef struct fg_results {
	fg_result_row *rows;
	size_t row_count, row_capacity;
	fg_result *items; /* After fg_results_finish. */
	size_t count, capacity;
	fg_strings texts;
	const char *harness; /* The name of the one that gave the first row. */
	bool failed;	     /* Memory ran out. */
} fg_results;

/* Copies the row's texts. A row without a name or a cost is passed over. */
void fg_results_add(fg_results *results, const char *harness, fg_result_row row);

/* Groups the rows. Each row's `gap` then holds just its measured iterations, or is empty if the
 * times of the lines cannot be trusted. */
fg_status fg_results_finish(fg_results *results, fg_error *error);
void fg_results_free(fg_results *results);

#endif
