#include "collapse/formats/json/series.h"

void fg_series_open(fg_series_store *store, fg_json *json)
{
	*store = (fg_series_store){json, FG_SPOOL_OF(uint32_t), FG_SPOOL_OF(fg_weight),
				   FG_SPOOL_OF(double), FG_SPOOL_OF(bool)};
}

void fg_series_close(fg_series_store *store)
{
	fg_spool_free(&store->stacks);
	fg_spool_free(&store->weights);
	fg_spool_free(&store->times);
	fg_spool_free(&store->waits);
}

static void add(const fg_json *json, fg_spool *spool, uint64_t *count, const void *value)
{
	if (!fg_json_ok(json))
		return;
	fg_spool_append(spool, value);
	++*count;
}

void fg_series_add_stack(fg_series_store *store, fg_series *series, uint32_t stack)
{
	add(store->json, &store->stacks, &series->stacks, &stack);
}

void fg_series_add_weight(fg_series_store *store, fg_series *series, fg_weight weight)
{
	add(store->json, &store->weights, &series->weights, &weight);
}

void fg_series_add_time(fg_series_store *store, fg_series *series, double time)
{
	add(store->json, &store->times, &series->times, &time);
}

void fg_series_add_wait(fg_series_store *store, fg_series *series, bool waited)
{
	add(store->json, &store->waits, &series->waits, &waited);
}

static fg_status store_status(const fg_series_store *store, fg_error *error)
{
	fg_status status = fg_spool_status(&store->stacks, error);

	if (status == FG_OK)
		status = fg_spool_status(&store->weights, error);
	if (status == FG_OK)
		status = fg_spool_status(&store->waits, error);
	return status == FG_OK ? fg_spool_status(&store->times, error) : status;
}

fg_status fg_series_rewind(fg_series_store *store, fg_error *error)
{
	fg_spool_rewind(&store->stacks);
	fg_spool_rewind(&store->weights);
	fg_spool_rewind(&store->times);
	fg_spool_rewind(&store->waits);
	return store_status(store, error);
}

static bool take(fg_spool *spool, uint64_t *count, void *value)
{
	if (*count == 0)
		return true;
	--*count;
	return fg_spool_next(spool, value);
}

fg_status fg_series_take(fg_series_store *store, fg_series *series, fg_series_row *row,
			 fg_error *error)
{
	*row = (fg_series_row){.weight = fg_weight_of(1),
			       .has_stack = series->stacks > 0,
			       .has_weight = series->weights > 0,
			       .has_time = series->times > 0};
	if (take(&store->stacks, &series->stacks, &row->stack) &&
	    take(&store->weights, &series->weights, &row->weight) &&
	    take(&store->times, &series->times, &row->time) &&
	    take(&store->waits, &series->waits, &row->waited))
		return FG_OK;
	return store_status(store, error);
}
