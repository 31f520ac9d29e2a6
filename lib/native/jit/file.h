/* Follows a perf map or a jitdump that may still grow, or be written anew. */
#ifndef FG_NATIVE_JIT_FILE_H
#define FG_NATIVE_JIT_FILE_H

#include "lib/base/buffer.h"
#include "lib/native/jit/log.h"

/* So many events are read beyond the present. */
#define FG_JIT_FORESIGHT 4096

/* Start from {.fd = -1}. */
typedef struct fg_jit_file {
	int fd;
	bool is_dump;
	const char *origin; /* Borrowed. */
	fg_jit_log log;
	fg_buffer rest; /* What has been read of the next line or record. */
	bool has_complained;
	bool at_end; /* Clear it to have the file looked at again. */

	/* The bytes read last. Once they are no longer there, the file has been written anew. */
	char tail[128];
	size_t tail_size;
} fg_jit_file;

/* Passes over the first `size` bytes, unless the file is written anew. */
void fg_jit_file_skip(fg_jit_file *file, uint64_t size);
void fg_jit_file_rewind(fg_jit_file *file);

/* Reads and plays the file up to `order`. */
void fg_jit_file_advance(fg_jit_file *file, uint64_t order);

/* For a file that will grow no more: an unfinished line or record at its end is damage. */
void fg_jit_file_conclude(fg_jit_file *file);
void fg_jit_file_close(fg_jit_file *file);

#endif
