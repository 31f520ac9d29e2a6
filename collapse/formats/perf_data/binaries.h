/* Finds the very files that a recording ran: at their paths, under --symfs, or in perf's cache. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_BINARIES_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_BINARIES_H

#include "collapse/formats/perf_data/shared_paths.h"
#include "lib/base/buffer.h"
#include "lib/native/module/module.h"

/* Set the first group of fields, and the rest to zero. */
typedef struct fg_perf_binaries {
	const fg_perf_facts *facts;
	const char *symfs; /* Or NULL. */
	bool lines;
	int input_fd; /* Of perf.data, whose dates tell when it was recorded. */

	struct fg_perf_binary *by_key, *by_module;
	fg_perf_shared_paths shared_paths;
	bool met_file_limit;
	bool ran_short; /* Of memory, in libdw or libelf, whose state must then be left alone. */
	fg_buffer key, path;
	fg_debuginfod debuginfod;
} fg_perf_binaries;

/* Sets the module of a mapping that was made at `time`. It stays NULL for generated code, and is
 * unreadable where the right file is not to be had. False if memory ran out. */
bool fg_perf_binaries_open(fg_perf_binaries *binaries, fg_mapped_file *map, uint64_t time);

/* Says that a stack has a frame there. Only such files are worth a note. */
void fg_perf_binaries_use(fg_perf_binaries *binaries, const fg_module *module);

/* The raw bytes of the file's build id or, if the file is not to be had, of the recorded one. */
fg_str fg_perf_binaries_build_id(const fg_perf_binaries *binaries, const fg_module *module);
void fg_perf_binaries_tell(const fg_perf_binaries *binaries, const fg_notes *notes);
void fg_perf_binaries_free(fg_perf_binaries *binaries);

/* The one in the mapping's record, else the one that the file lists for `path`. */
fg_build_id fg_perf_build_id_of(const fg_perf_facts *facts, const fg_mapped_file *map, fg_str path);

/* Sets `path` to `file` in the folder that perf's cache has for `id`. False without a cache. */
bool fg_perf_cache_path(fg_buffer *path, const char *symfs, const fg_build_id *id,
			const char *file);

bool fg_perf_is_running_release(const fg_perf_facts *facts);

#endif
