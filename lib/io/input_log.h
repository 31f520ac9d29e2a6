/* Text that was saved from a log, with the time before each line, turned back into the text that
 * was printed. One pattern knows the prefixes, and the first lines decide whether it applies. */
#ifndef FG_IO_INPUT_LOG_H
#define FG_IO_INPUT_LOG_H

#include "lib/io/input_decompressor.h"

enum {
	FG_LOG_SNIFF_SIZE = 64 * 1024
};

typedef struct fg_log fg_log;

fg_log *fg_log_new(void);      /* NULL if memory ran out. */
void fg_log_free(fg_log *log); /* Accepts NULL. */

/* The length of the prefix of a lone line, or 0. Only a time with a date and a fraction of a second
 * is sure to be a log's. */
fg_status fg_log_find_prefix(fg_log *log, fg_str line, size_t *length, fg_error *error);

/* Whether a log wrote the text that begins with `start`. */
fg_status fg_log_recognise(fg_log *log, fg_str start, bool *found, fg_error *error);

/* `start` is what has been read so far, and is copied. `source` gives the rest, or is NULL. */
void fg_log_start(fg_log *log, fg_str start, fg_byte_source *source, void *context);

/* Its context is the log. A line without a prefix passes unchanged. */
fg_byte_source fg_log_read;

#endif
