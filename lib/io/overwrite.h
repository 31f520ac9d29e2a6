/* Keeps a tool's output off the files that it must not destroy: its inputs, the files of a command
 * that it runs, and files that fg did not write under a name that fg chose.
 *
 * Throughout, an `output` of NULL or "-" is standard output, and an input of "-" standard input.
 * `signatures` ends with NULL. Each is an fnmatch pattern for the start of a file, once that is
 * decompressed and its NUL bytes are spaces. */
#ifndef FG_IO_OVERWRITE_H
#define FG_IO_OVERWRITE_H

#include <stddef.h>
#include <sys/stat.h>

#include "lib/base/fail.h"
#include "lib/base/str.h"
#include "lib/io/path.h"

#define FG_SVG_SIGNATURE "<svg xmlns=\"http://www.w3.org/2000/svg\" data-fg=*"
#define FG_HTML_SIGNATURE "<!DOCTYPE html>\n<html lang=\"en\" data-fg=*"
#define FG_PNG_SIGNATURE "\x89PNG*bKGD*"

typedef enum fg_file_kind {
	FG_FILE_VACANT, /* Absent, empty or no regular file: writing there destroys nothing. */
	FG_FILE_MATCHING,
	FG_FILE_FOREIGN,
} fg_file_kind;

/* Fails only if memory runs out. A file that cannot be read is foreign. */
fg_status fg_file_identify(const char *path, const char *const *signatures, fg_file_kind *kind,
			   fg_error *error);

/* Whether both lead to one regular file, by any name, link or descriptor. */
bool fg_overwrites(const char *output, const char *input);

/* Refuses an output that is one of the inputs, or a binary, which a perf.data file may refer to. */
fg_status fg_overwrite_check(const char *output, const char *const *inputs, size_t count,
			     fg_error *error);

/* Whether a word of `command` names the output, alone or inside a flag or a shell script. */
bool fg_command_mentions(char *const *command, const char *output);

/* Refuses an output that `command` mentions, or whose use no watch would show: a program, or any
 * file if `command` is empty because the process is running already. A file with a signature is an
 * earlier output, and is left to the watch, since in `-o test make test` the word names no file. */
fg_status fg_overwrite_check_command(const char *output, char *const *command,
				     const char *const *signatures, fg_error *error);

/* A command can use files that it does not name, so the file to be replaced is watched while the
 * command runs. {0} watches nothing. */
typedef struct fg_overwrite_watch {
	const char *output;
	struct stat before;
	bool notifies;
	int inotify;
} fg_overwrite_watch;

/* Reading an earlier output counts only if `command` names it, since its owner may well look at it
 * meanwhile. `output` must outlive the watch. */
fg_status fg_overwrite_watch_start(fg_overwrite_watch *watch, const char *output,
				   char *const *command, const char *const *signatures,
				   fg_error *error);

/* Releases the watch, and fails if the file has been read or written. */
fg_status fg_overwrite_watch_end(fg_overwrite_watch *watch, fg_error *error);

#endif
