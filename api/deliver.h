/* Where the public functions put what they write: a file, or memory that the caller takes over. */
#ifndef FG_API_DELIVER_H
#define FG_API_DELIVER_H

#include "api/options.h"

typedef struct fg_writer {
	const char *const *formats; /* Ends with NULL. */
	/* `format` is an index into `formats`. */
	fg_status (*write)(const void *subject, int format, const fg_options *options,
			   fg_output *output, fg_error *error);
} fg_writer;

fg_status fg_deliver_file(const fg_writer *writer, const void *subject, const char *format,
			  const fg_options *options, const char *path, fg_error *error);
fg_status fg_deliver_memory(const fg_writer *writer, const void *subject, const char *format,
			    const fg_options *options, char **data, size_t *size, fg_error *error);

#endif
