/* Finds the paths that several files had during a recording, in turn or in different containers.
 * The list at the end of perf.data has one build-id for each path, which fits only one of them. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_SHARED_PATHS_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_SHARED_PATHS_H

#include "collapse/formats/perf_data/facts.h"

/* Start from {0}. */
typedef struct fg_perf_shared_paths {
	fg_strings paths;
	struct fg_perf_path_use *uses;
	size_t capacity;
	bool surveyed;
} fg_perf_shared_paths;

/* Sets `*shared` if another file than `map`'s has its path anywhere in the recording. The first
 * call reads through all records. False if memory ran out. */
bool fg_perf_shared_paths_find(fg_perf_shared_paths *known, const fg_perf_facts *facts,
			       const fg_mapped_file *map, bool *shared);
void fg_perf_shared_paths_free(fg_perf_shared_paths *known);

#endif
