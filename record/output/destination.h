/* Where the samples go. Unlike other output they cannot be made again, so a file grows under the
 * name FILE.partial, where it survives the recorder's death, and is renamed at the end. */
#ifndef FG_RECORD_OUTPUT_DESTINATION_H
#define FG_RECORD_OUTPUT_DESTINATION_H

#include "lib/io/output.h"
#include "lib/io/overwrite.h"

typedef struct fg_destination {
	fg_output output;
	fg_overwrite_watch watch;
	bool is_standard_output;
	_Atomic int failure; /* The errno of the first write that failed. */
} fg_destination;

/* Of what fg-record writes: a recording, and counts in each format. */
extern const char *const fg_destination_signatures[];

/* Refuses a path, or its FILE.partial if `grows`, that is the command's to read. `command` is empty
 * for a running process. */
fg_status fg_destination_check_path(const char *path, bool grows, char *const *command,
				    fg_error *error);

/* Keeps the program out of an open output, under whatever name that was given: closes the inherited
 * descriptor behind /dev/fd/N. True if it is standard output, which the program must then not get.
 */
bool fg_destination_claim(const fg_output *output);

/* NULL and "-" mean standard output. `path` must outlive the destination. */
fg_status fg_destination_open(fg_destination *destination, const char *path, char *const *command,
			      fg_error *error);

/* Empties `text`. After a failure nothing more is written. */
void fg_destination_write(fg_destination *destination, fg_buffer *text);

/* Notices a pipe whose reader has gone, although there is nothing to write. */
void fg_destination_check(fg_destination *destination);

/* Both release it. Finishing closes standard output too, so that the reader can finish. If
 * the file has been used meanwhile it fails, and leaves the recording in FILE.partial. */
fg_status fg_destination_finish(fg_destination *destination, fg_error *error);
void fg_destination_discard(fg_destination *destination);

#endif
