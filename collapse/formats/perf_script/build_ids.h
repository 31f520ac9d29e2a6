/* The comments in which fg-record gives the build id of each module. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_BUILD_IDS_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_BUILD_IDS_H

#include "lib/profile/profile.h"

/* Start from {0}. */
typedef struct fg_perf_build_ids {
	fg_strings paths, ids;
	uint32_t *id_of_path; /* FG_NONE if several builds had the path. */
	size_t capacity;
} fg_perf_build_ids;

bool fg_perf_is_build_id(fg_str comment);
fg_status fg_perf_build_ids_read(fg_perf_build_ids *known, fg_str comment, fg_error *error);

/* The comments follow the samples, so the frames get their build ids last. */
fg_status fg_perf_build_ids_apply(const fg_perf_build_ids *known, fg_profile *profile,
				  fg_error *error);
void fg_perf_build_ids_free(fg_perf_build_ids *known);

#endif
