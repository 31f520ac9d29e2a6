/* Under --perf-maps, has Node, Java, Python and .NET name their code, and clears away what they
 * leave behind.
 *
 * These runtimes can write a perf map or a jitdump, which lib/native/jit reads, but only when a
 * switch asks them to. The switch goes into the command's environment. A runtime is recognised
 * when a process maps its binary, and the files that it wrote only for us are removed at the end
 * (temp_files.h). To add one, give it an id in writers.h, and in writers.c a row and a line in
 * fg_map_writer_of. If its children run on after a fork, see notice_fork in perf_maps.c. The help
 * of --perf-maps and docs/recording/perf-maps.md list the runtimes. */
#ifndef FG_RECORD_PERF_MAPS_PERF_MAPS_H
#define FG_RECORD_PERF_MAPS_PERF_MAPS_H

#include "lib/native/jit/jit.h"
#include "record/perf_maps/writers.h"

/* Start from {0}. */
typedef struct fg_perf_maps {
	fg_jit *jit;
	bool attached, is_asked, lacks_tmp, v8_log_was_printed;
	struct fg_map_writer_state {
		char *addition; /* What we put into the environment or the arguments, or NULL. */
		bool appeared, switched_on, by_arguments;
	} states[FG_WRITER_COUNT];
	char **command, *command_words; /* Of a command that got flags as arguments. */
	struct fg_map_writer_process *processes;
	fg_temp_files temp_files;
} fg_perf_maps;

/* Call before the fork and before any thread: it changes this process's environment, and may
 * replace `*command`, which is NULL when attaching. Close it even after a failure. */
fg_status fg_perf_maps_open(fg_perf_maps *maps, bool is_asked, bool lines, char ***command,
			    fg_error *error);

/* For the thread that empties the rings: every record as it arrives. Mappings have their paths. */
void fg_perf_maps_notice(fg_perf_maps *maps, fg_record *record);

/* For the same thread: sampling stops, and a program that still runs has not been told to
 * end. */
void fg_perf_maps_stop(fg_perf_maps *maps);

void fg_perf_maps_tell(const fg_perf_maps *maps, const fg_notes *notes);

/* After the program has ended and the last sample is written. */
void fg_perf_maps_close(fg_perf_maps *maps);

#endif
