#include <inttypes.h>
#include <math.h>

#include "collapse/formats/json/firefox_parse.h"
#include "lib/base/array.h"

enum {
	MOST_FIELDS = 16,
	MOST_NESTING = 16,
	/* What a field can be besides a fg_firefox_column. */
	SAMPLE_STACK = FG_FIREFOX_COLUMN_COUNT,
	SAMPLE_TIME,
	SAMPLE_TIME_DELTA,
	SAMPLE_WEIGHT,
	SAMPLE_CPU_DELTA,
	UNUSED,
};

static const struct field {
	const char *table, *name;
	int use;
} fields[] = {
	{"stackTable", "prefix", FG_FIREFOX_STACK_PREFIX},
	{"stackTable", "prefixOffset", FG_FIREFOX_STACK_PREFIX_OFFSET},
	{"stackTable", "frame", FG_FIREFOX_STACK_FRAME},
	{"frameTable", "location", FG_FIREFOX_FRAME_LOCATION},
	{"frameTable", "func", FG_FIREFOX_FRAME_FUNC},
	{"frameTable", "category", FG_FIREFOX_FRAME_CATEGORY},
	{"frameTable", "line", FG_FIREFOX_FRAME_LINE},
	{"frameTable", "inlineDepth", FG_FIREFOX_FRAME_INLINE_DEPTH},
	{"frameTable", "lib", FG_FIREFOX_FRAME_LIB},
	{"frameTable", "address", FG_FIREFOX_FRAME_ADDRESS},
	{"frameTable", "flags", FG_FIREFOX_FRAME_FLAGS},
	{"funcTable", "name", FG_FIREFOX_FUNC_NAME},
	{"funcTable", "resource", FG_FIREFOX_FUNC_RESOURCE},
	{"funcTable", "fileName", FG_FIREFOX_FUNC_FILE},
	{"funcTable", "source", FG_FIREFOX_FUNC_SOURCE},
	{"funcTable", "flags", FG_FIREFOX_FUNC_FLAGS},
	{"resourceTable", "name", FG_FIREFOX_RESOURCE_NAME},
	{"resourceTable", "lib", FG_FIREFOX_RESOURCE_LIB},
	{"sources", "filename", FG_FIREFOX_SOURCE_FILE},
	{"samples", "stack", SAMPLE_STACK},
	{"samples", "time", SAMPLE_TIME},
	{"samples", "timeDeltas", SAMPLE_TIME_DELTA},
	{"samples", "weight", SAMPLE_WEIGHT},
	{"samples", "threadCPUDelta", SAMPLE_CPU_DELTA},
};

/* A table that is being read. */
typedef struct table {
	fg_firefox *file;
	const char *name;
	fg_firefox_scope *scope;
	fg_firefox_track *track; /* NULL unless it holds samples. */
	double clock;
	int schema[MOST_FIELDS];
	bool has_schema;
} table;

/* NAN for what is not a number. */
typedef struct table_row {
	double cells[MOST_FIELDS];
} table_row;

static int find_use(const table *in, fg_str name)
{
	for (size_t i = 0; i < FG_COUNT_OF(fields); i++)
		if (fg_str_equal(name, fg_str_of(fields[i].name)) &&
		    strcmp(fields[i].table, in->name) == 0)
			return fields[i].use;
	return UNUSED;
}

void fg_firefox_add_cell(fg_json *json, fg_firefox_cells *cells, uint32_t cell)
{
	if (fg_json_ok(json))
		fg_json_check_memory(
			json, cells->count < FG_NONE - 1 &&
				      FG_APPEND(cells->items, cells->count, cells->capacity, cell));
}

static void add_weight(table *in, fg_weight weight, bool negative)
{
	fg_json *json = &in->file->json;

	/* Among native allocations, it is a release. */
	if (negative && in->track->metric == FG_FIREFOX_NATIVE_ALLOCATIONS)
		weight = fg_weight_of(0);
	else if (negative)
		fg_json_fail(json, "a weight is negative, as in a comparison of two profiles; "
				   "give the two to fg-diff");
	if (!fg_weight_add(&in->track->total, weight))
		fg_json_fail(json, "the total weight" FG_WEIGHT_OVERFLOWS);
	fg_series_add_weight(&in->file->store, &in->track->series, weight);
}

static void add_value(table *in, int use, double value)
{
	fg_series_store *store = &in->file->store;
	const uint32_t last = FG_NONE - 1; /* No table is so long: using it will fail. */
	const uint32_t index = !(value >= 0) ? FG_NONE : value < last ? (uint32_t)value : last;

	if (use < FG_FIREFOX_COLUMN_COUNT) {
		fg_firefox_add_cell(store->json, &in->scope->columns[use], index);
	} else if (use == SAMPLE_STACK) {
		fg_series_add_stack(store, &in->track->series,
				    index == FG_NONE ? FG_ROOT : index + 1);
	} else if (use == SAMPLE_TIME || use == SAMPLE_TIME_DELTA) {
		if (!isnan(value))
			in->clock = use == SAMPLE_TIME ? value : in->clock + value;
		fg_series_add_time(store, &in->track->series, in->clock);
	} else if (use == SAMPLE_CPU_DELTA) {
		in->file->measures_cpu |= value > 0;
		fg_series_add_wait(store, &in->track->series, value == 0);
	} else if (use == SAMPLE_WEIGHT) {
		fg_weight weight = fg_weight_of(1);

		if (!isnan(value) && !fg_weight_scale(&weight, fabs(value)))
			fg_json_fail(store->json, "a weight" FG_WEIGHT_OVERFLOWS);
		add_weight(in, weight, value < 0);
	}
}

static double read_number(fg_json *json)
{
	return fg_json_peek(json) == FG_JSON_NUMBER ? fg_json_number(json) : NAN;
}

static void read_column(table *in, int use)
{
	fg_json *json = &in->file->json;
	bool negative;

	if (use == UNUSED || !fg_json_array(json))
		return;
	while (fg_json_next_item(json)) {
		if (use == SAMPLE_WEIGHT) {
			const fg_weight weight = fg_value_signed(json, &negative);

			add_weight(in, weight, negative);
		} else if (use == SAMPLE_STACK && fg_json_peek(json) != FG_JSON_NULL) {
			add_value(in, use, fg_json_number(json));
		} else {
			add_value(in, use, read_number(json));
		}
	}
}

static void read_schema(table *in)
{
	fg_json *json = &in->file->json;
	fg_str key;

	for (size_t i = 0; i < MOST_FIELDS; i++)
		in->schema[i] = UNUSED;
	while (fg_json_next_key(json, &key)) {
		const int use = find_use(in, key);
		const uint64_t place = fg_value_count(json);

		if (place < MOST_FIELDS)
			in->schema[place] = use;
		else if (use != UNUSED)
			fg_json_fail(json, "the schema of %s has too many fields", in->name);
	}
	in->has_schema = fg_json_ok(json);
}

static void add_row(table *in, const table_row *values)
{
	for (size_t i = 0; i < MOST_FIELDS; i++)
		if (in->schema[i] != UNUSED)
			add_value(in, in->schema[i], values->cells[i]);
}

/* Rows that come before their schema wait in `early`. */
static void read_rows(table *in, fg_spool *early)
{
	fg_json *json = &in->file->json;

	while (fg_json_next_item(json) && fg_json_array(json)) {
		table_row values;

		for (size_t i = 0; i < MOST_FIELDS; i++)
			values.cells[i] = NAN;
		for (size_t i = 0; fg_json_next_item(json); i++)
			if (i < MOST_FIELDS && (!in->has_schema || in->schema[i] != UNUSED))
				values.cells[i] = read_number(json);
		if (in->has_schema)
			add_row(in, &values);
		else
			fg_spool_append(early, &values);
	}
}

static void read_weight_type(fg_json *json, fg_firefox_track *track)
{
	const fg_str type = fg_json_string(json);

	if (FG_JSON_IS(type, "tracing-ms"))
		track->metric = FG_FIREFOX_TIME;
	else if (FG_JSON_IS(type, "bytes"))
		track->metric = FG_FIREFOX_BYTES;
}

static void read_table(table *in)
{
	fg_json *json = &in->file->json;
	fg_spool early = FG_SPOOL_OF(table_row);
	fg_error error;
	table_row values;
	fg_str key;

	while (fg_json_next_key(json, &key))
		if (FG_JSON_IS(key, "schema") && fg_json_object(json))
			read_schema(in);
		else if (FG_JSON_IS(key, "data") && fg_json_array(json))
			read_rows(in, &early);
		else if (FG_JSON_IS(key, "weightType") && in->track &&
			 in->track->metric == FG_FIREFOX_SAMPLES)
			read_weight_type(json, in->track);
		else
			read_column(in, find_use(in, key));
	if (early.count > 0 && !in->has_schema && fg_json_ok(json))
		fg_json_fail(json, "%s has rows but no schema", in->name);
	fg_spool_rewind(&early);
	while (fg_json_ok(json) && fg_spool_next(&early, &values))
		add_row(in, &values);
	fg_json_adopt(json, fg_spool_status(&early, &error), &error);
	fg_spool_free(&early);
}

static void read_track(fg_firefox *file, uint32_t thread, fg_firefox_metric metric)
{
	fg_json *json = &file->json;

	if (!fg_json_object(json) ||
	    !fg_json_check_memory(
		    json, FG_RESERVE(file->tracks, file->track_capacity, file->track_count + 1)))
		return;

	fg_firefox_track *track = &file->tracks[file->track_count++];
	table in = {
		.file = file, .name = "samples", .scope = &file->scopes[thread], .track = track};

	*track = (fg_firefox_track){.thread = thread, .metric = metric};
	read_table(&in);
	if (track->series.weights == 0)
		track->total = fg_weight_of(track->series.stacks);
	if (!fg_json_ok(json))
		track->weights_unknown = !in.has_schema;
	else if (track->series.weights > 0 && track->series.weights != track->series.stacks)
		fg_json_fail(json, "a thread has %" PRIu64 " samples but %" PRIu64 " weights",
			     track->series.stacks, track->series.weights);
}

static uint32_t read_text(fg_firefox *file)
{
	return fg_value_intern(&file->json, &file->texts, fg_json_string(&file->json));
}

/* An array of objects. The texts under the first `count` of `keys` go to as many columns. */
static void read_names(fg_firefox *file, fg_firefox_cells *columns, size_t count)
{
	static const char *const keys[] = {"name", "debugName", "breakpadId"};
	fg_json *json = &file->json;
	fg_str key;

	while (fg_json_next_item(json)) {
		uint32_t texts[] = {FG_NONE, FG_NONE, FG_NONE};

		if (fg_json_if_object(json))
			while (fg_json_next_key(json, &key))
				for (size_t i = 0; i < count && i < FG_COUNT_OF(keys); i++)
					if (fg_str_equal(key, fg_str_of(keys[i])))
						texts[i] = read_text(file);
		for (size_t i = 0; i < count && i < FG_COUNT_OF(keys); i++)
			fg_firefox_add_cell(json, &columns[i], texts[i]);
	}
}

/* The tables and strings, which belong to a thread or, in later versions, to "shared". */
static void read_tables_key(fg_firefox *file, fg_firefox_scope *scope, fg_str key)
{
	static const char *const names[] = {"stackTable", "frameTable", "funcTable",
					    "resourceTable", "sources"};
	fg_json *json = &file->json;

	for (size_t i = 0; i < FG_COUNT_OF(names); i++) {
		if (!fg_str_equal(key, fg_str_of(names[i])))
			continue;
		if (fg_json_object(json))
			read_table(&(table){.file = file, .name = names[i], .scope = scope});
		return;
	}
	if ((FG_JSON_IS(key, "stringArray") || FG_JSON_IS(key, "stringTable")) &&
	    fg_json_if_array(json))
		while (fg_json_next_item(json))
			fg_firefox_add_cell(json, &scope->columns[FG_FIREFOX_STRINGS],
					    read_text(file));
}

/* Returns the new scope, or FG_NONE after a failure. */
static uint32_t add_scope(fg_firefox *file, uint32_t parent, bool in_list)
{
	size_t depth = 0;

	for (uint32_t above = parent; above != FG_NONE; above = file->scopes[above].parent)
		depth++;
	if (depth > MOST_NESTING)
		fg_json_fail(&file->json, "the processes are nested too deeply");
	if (!fg_json_ok(&file->json) ||
	    !fg_json_check_memory(&file->json, FG_RESERVE(file->scopes, file->scope_capacity,
							  file->scope_count + 1)))
		return FG_NONE;
	file->scopes[file->scope_count] =
		(fg_firefox_scope){.parent = parent, .name = FG_NONE, .in_list = in_list};
	return (uint32_t)file->scope_count++;
}

static void read_thread(fg_firefox *file, uint32_t thread)
{
	fg_str key;

	while (fg_json_next_key(&file->json, &key))
		if (FG_JSON_IS(key, "name"))
			file->scopes[thread].name = read_text(file);
		else if (FG_JSON_IS(key, "samples"))
			read_track(file, thread, FG_FIREFOX_SAMPLES);
		else if (FG_JSON_IS(key, "jsAllocations"))
			read_track(file, thread, FG_FIREFOX_JS_ALLOCATIONS);
		else if (FG_JSON_IS(key, "nativeAllocations"))
			read_track(file, thread, FG_FIREFOX_NATIVE_ALLOCATIONS);
		else
			read_tables_key(file, &file->scopes[thread], key);
}

static void read_process_key(fg_firefox *file, uint32_t process, fg_str key)
{
	fg_json *json = &file->json;
	fg_firefox_scope *scope = &file->scopes[process];

	if (FG_JSON_IS(key, "threads") && fg_json_array(json)) {
		while (fg_json_next_item(json))
			if (fg_json_object(json))
				read_thread(file, add_scope(file, process, false));
	} else if (FG_JSON_IS(key, "shared") && fg_json_object(json)) {
		while (fg_json_next_key(json, &key))
			read_tables_key(file, scope, key);
	} else if (FG_JSON_IS(key, "meta") && fg_json_object(json)) {
		while (fg_json_next_key(json, &key))
			if (FG_JSON_IS(key, "startTime"))
				scope->start = fg_json_number(json);
			else if (FG_JSON_IS(key, "categories") && fg_json_array(json))
				read_names(file, &scope->columns[FG_FIREFOX_CATEGORY_NAMES], 1);
	} else if (FG_JSON_IS(key, "libs") && fg_json_if_array(json)) {
		read_names(file, &scope->columns[FG_FIREFOX_LIB_NAMES], 3);
	}
}

/* Moves to the next sub-process of `parent`, or back to the keys of `parent`. */
static uint32_t next_process(fg_firefox *file, uint32_t parent)
{
	while (fg_json_next_item(&file->json))
		if (fg_json_object(&file->json))
			return add_scope(file, parent, true);
	return parent;
}

void fg_firefox_parse(fg_firefox *file)
{
	fg_json *json = &file->json;
	uint32_t at = fg_json_object(json) ? add_scope(file, FG_NONE, false) : FG_NONE;
	fg_str key;

	while (at != FG_NONE) {
		const uint32_t parent = file->scopes[at].parent;

		if (!fg_json_next_key(json, &key))
			at = file->scopes[at].in_list ? next_process(file, parent) : parent;
		else if (FG_JSON_IS(key, "processes") && fg_json_array(json))
			at = next_process(file, at);
		else if (FG_JSON_IS(key, "profile") && fg_json_object(json))
			at = add_scope(file, at, false);
		else
			read_process_key(file, at, key);
	}
}
