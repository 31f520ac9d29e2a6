/* Runs a source of bytes on a thread of its own, so that emptying a pipe and decompressing go on
 * while the reader parses. */
#ifndef FG_IO_INPUT_AHEAD_H
#define FG_IO_INPUT_AHEAD_H

#include "lib/io/input_decompressor.h"

enum {
	/* Small enough that the bytes are still in the processor's cache when they are parsed. */
	FG_READ_SIZE = 128 * 1024
};

typedef struct fg_ahead fg_ahead;

/* NULL if no thread can be had. The thread leaves the source alone until the first read, and
 * again once a read has given the end or a failure. */
fg_ahead *fg_ahead_new(fg_byte_source *source, void *context);

/* An fg_byte_source that gives what the source gave, call for call. Needs FG_READ_SIZE of room. */
fg_status fg_ahead_read(void *ahead, char *into, size_t room, size_t *got, fg_error *error);

/* For the source to call before it reads `fd`. False if its bytes are no longer wanted. */
bool fg_ahead_await(const fg_ahead *ahead, int fd);

/* Does not wait for a pipe's writer. Bytes that were read ahead are lost. */
void fg_ahead_free(fg_ahead *ahead);

#endif
