#include "collapse/formats/perf_script/build_ids.h"

#include <stdlib.h>

#include "lib/base/array.h"
#include "lib/base/scan.h"

#define OPENING FG_COMMENT_PREFIX " build_id="

bool fg_perf_is_build_id(fg_str comment)
{
	return fg_str_starts_with(comment, FG_STR(OPENING));
}

/* The path is the rest of the line, and may hold spaces. */
fg_status fg_perf_build_ids_read(fg_perf_build_ids *known, fg_str comment, fg_error *error)
{
	const size_t count = known->paths.count;
	fg_str rest = fg_str_from(comment, strlen(OPENING)), text;

	if (!fg_str_next_field(&rest, ' ', &text) || !fg_scan_take(&rest, "module="))
		return FG_OK;
	if (!FG_RESERVE(known->id_of_path, known->capacity, count + 1))
		return fg_fail_memory(error);

	const uint32_t id = fg_strings_intern(&known->ids, text);
	const uint32_t path = fg_strings_intern(&known->paths, rest);

	if (id == FG_NONE || path == FG_NONE)
		return fg_fail_memory(error);
	known->id_of_path[path] = path == count || known->id_of_path[path] == id ? id : FG_NONE;
	return FG_OK;
}

fg_status fg_perf_build_ids_apply(const fg_perf_build_ids *known, fg_profile *profile,
				  fg_error *error)
{
	for (size_t path = 0; path < known->paths.count; path++) {
		const uint32_t id = known->id_of_path[path];

		if (id != FG_NONE && !fg_profile_set_build_id(profile, known->paths.items[path],
							      known->ids.items[id]))
			return fg_fail_memory(error);
	}
	return FG_OK;
}

void fg_perf_build_ids_free(fg_perf_build_ids *known)
{
	fg_strings_free(&known->paths);
	fg_strings_free(&known->ids);
	free(known->id_of_path);
}
