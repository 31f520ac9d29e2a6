/* A Firefox profile as it is held between parsing and building. The Gecko format gives tables as
 * rows under a schema, and the processed format as columns; both end up as columns here. */
#ifndef FG_COLLAPSE_FORMATS_JSON_FIREFOX_PARSE_H
#define FG_COLLAPSE_FORMATS_JSON_FIREFOX_PARSE_H

#include "collapse/formats/json/series.h"
#include "collapse/formats/json/values.h"

typedef enum fg_firefox_column {
	FG_FIREFOX_STACK_PREFIX,
	FG_FIREFOX_STACK_PREFIX_OFFSET,
	FG_FIREFOX_STACK_FRAME,
	FG_FIREFOX_FRAME_LOCATION,
	FG_FIREFOX_FRAME_FUNC,
	FG_FIREFOX_FRAME_CATEGORY,
	FG_FIREFOX_FRAME_LINE,
	FG_FIREFOX_FRAME_INLINE_DEPTH,
	FG_FIREFOX_FRAME_LIB,
	FG_FIREFOX_FRAME_ADDRESS,
	FG_FIREFOX_FRAME_FLAGS,
	FG_FIREFOX_FUNC_NAME,
	FG_FIREFOX_FUNC_RESOURCE,
	FG_FIREFOX_FUNC_FILE,
	FG_FIREFOX_FUNC_SOURCE,
	FG_FIREFOX_FUNC_FLAGS,
	FG_FIREFOX_RESOURCE_NAME,
	FG_FIREFOX_RESOURCE_LIB,
	FG_FIREFOX_SOURCE_FILE,
	FG_FIREFOX_STRINGS, /* These last hold numbers in `texts`. */
	FG_FIREFOX_LIB_NAMES,
	FG_FIREFOX_LIB_DEBUG_NAMES,
	FG_FIREFOX_LIB_DEBUG_IDS,
	FG_FIREFOX_CATEGORY_NAMES,
	FG_FIREFOX_COLUMN_COUNT,
} fg_firefox_column;

typedef enum fg_firefox_metric {
	FG_FIREFOX_SAMPLES,
	FG_FIREFOX_TIME,
	FG_FIREFOX_BYTES,
	FG_FIREFOX_JS_ALLOCATIONS,
	FG_FIREFOX_NATIVE_ALLOCATIONS,
	FG_FIREFOX_METRIC_COUNT,
} fg_firefox_metric;

typedef struct fg_firefox_cells {
	uint32_t *items; /* FG_NONE for null. */
	size_t count, capacity;
} fg_firefox_cells;

/* A process or a thread. A column that it lacks is looked for in those above it. */
typedef struct fg_firefox_scope {
	uint32_t parent; /* FG_NONE for the document. */
	uint32_t name;	 /* In `texts`, or FG_NONE. */
	double start;	 /* Of a process: the milliseconds from which its times count. */
	bool in_list;	 /* It is an item of "processes". */
	fg_firefox_cells columns[FG_FIREFOX_COLUMN_COUNT];
} fg_firefox_scope;

/* One thread's samples or allocations. Its stacks count from 1, with FG_ROOT for null. */
typedef struct fg_firefox_track {
	uint32_t thread;
	fg_firefox_metric metric;
	fg_series series;
	fg_weight total;
	bool weights_unknown; /* The input is cut where they might yet have come. */
} fg_firefox_track;

typedef struct fg_firefox {
	fg_json json;
	fg_series_store store;
	fg_strings texts;
	fg_firefox_scope *scopes;
	size_t scope_count, scope_capacity;
	fg_firefox_track *tracks;
	size_t track_count, track_capacity;
	bool measures_cpu; /* Some sample used CPU time. Importers that do not know it write 0. */
} fg_firefox;

/* Adds nothing once the decoder has stopped. */
void fg_firefox_add_cell(fg_json *json, fg_firefox_cells *cells, uint32_t cell);

/* Reads the document. Failures stay in `json`. */
void fg_firefox_parse(fg_firefox *file);

#endif
