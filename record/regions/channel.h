/* Where the program says that a region begins or ends: docs/recording/regions.md has the protocol.
 *
 * The same line can come two ways. A named pipe is within reach of `echo`. A socket beside it
 * tells who is speaking, and lets the speaker wait until its line has been dealt with. */
#ifndef FG_RECORD_REGIONS_CHANNEL_H
#define FG_RECORD_REGIONS_CHANNEL_H

#include <limits.h>
#include <stdint.h>

#include "lib/base/fail.h"
#include "lib/base/str.h"

typedef struct fg_region_event {
	uint32_t pid, tid; /* In our pid namespace. A tid of 0 means the whole program. */
	uint64_t time;	   /* As fg_clock_now. */
	bool begins;
	fg_str name; /* Of one that begins: never empty, and without NUL. It lasts for the call. */
	bool waits;  /* The sender stands still until the sink returns. */
} fg_region_event;

typedef void fg_region_sink(void *context, const fg_region_event *event);

enum {
	FG_REGION_MOST_CALLERS = 256
};

/* Start from {0}. */
typedef struct fg_region_channel {
	bool is_open;
	int fd; /* Readable when there is something to read. */
	int pipe, listener;
	bool exact;
	char path[96];
	int callers[FG_REGION_MOST_CALLERS]; /* Connections whose line is yet to come, in order. */
	size_t caller_count;
	char piped[2 * PIPE_BUF];
	size_t piped_len;
	bool skipping; /* The rest of a line that is too long. */
	uint64_t emptied_at;
	uint64_t unreadable;
	char first_unreadable[64];
} fg_region_channel;

/* Names the channel in this process's environment, so call it before any fork or thread. With
 * `exact`, senders are asked to wait. Close it even after a failure. */
fg_status fg_region_channel_open(fg_region_channel *channel, bool exact, fg_error *error);

/* Passes on all that was sent before the call, each thread's lines in order. Does not block. The
 * return of `sink` is the answer that lets a waiting sender go on. */
void fg_region_channel_read(fg_region_channel *channel, fg_region_sink *sink, void *context);

/* Of the lines that made no sense. It works after closing too. */
void fg_region_channel_tell(const fg_region_channel *channel, const fg_notes *notes);

/* Close it as soon as it is no longer read, or senders come to a halt. It may be repeated. */
void fg_region_channel_close(fg_region_channel *channel);

/* `line` has no newline. Fields that it lacks are 0, and `name` points into it. */
bool fg_region_line_parse(fg_str line, fg_region_event *event);

#endif
