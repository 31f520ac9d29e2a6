/* Samples that a file gives as parallel arrays. The arrays are spooled as they come, and joined
 * once the whole file has been seen, so that memory does not follow their length. */
#ifndef FG_COLLAPSE_FORMATS_JSON_SERIES_H
#define FG_COLLAPSE_FORMATS_JSON_SERIES_H

#include "collapse/decode/json.h"
#include "collapse/decode/spool.h"

/* How many values of each array belong to one thread or profile. Start from {0}. */
typedef struct fg_series {
	uint64_t stacks, weights, times, waits;
} fg_series;

/* The values of all series, one series after another. */
typedef struct fg_series_store {
	fg_json *json; /* Nothing is added once it has stopped. */
	fg_spool stacks, weights, times, waits;
} fg_series_store;

typedef struct fg_series_row {
	uint32_t stack;
	fg_weight weight; /* 1 if there is none. */
	double time;
	bool waited; /* The thread used no CPU since its last sample. False if unknown. */
	bool has_stack, has_weight, has_time;
} fg_series_row;

void fg_series_open(fg_series_store *store, fg_json *json);
void fg_series_close(fg_series_store *store);

/* These add nothing once the decoder has stopped, since the value may be half of one. */
void fg_series_add_stack(fg_series_store *store, fg_series *series, uint32_t stack);
void fg_series_add_weight(fg_series_store *store, fg_series *series, fg_weight weight);
void fg_series_add_time(fg_series_store *store, fg_series *series, double time);
void fg_series_add_wait(fg_series_store *store, fg_series *series, bool waited);

/* Ends the adding. Every series must then be taken to its end, in the order of adding. */
fg_status fg_series_rewind(fg_series_store *store, fg_error *error);

static inline bool fg_series_has_rows(const fg_series *series)
{
	return series->stacks > 0 || series->weights > 0 || series->times > 0 || series->waits > 0;
}

/* Takes the next row off `series`. */
fg_status fg_series_take(fg_series_store *store, fg_series *series, fg_series_row *row,
			 fg_error *error);

#endif
