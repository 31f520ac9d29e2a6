/* Choosing the samples that matter: those inside the program's regions, or after a delay.
 *
 * The program says through a channel (channel.h) when a region begins and ends. Those marks
 * carry their times, so they are sorted in among the samples, and each sample is then kept or
 * left out by the regions that were open when it was taken. */
#ifndef FG_RECORD_REGIONS_REGIONS_H
#define FG_RECORD_REGIONS_REGIONS_H

#include "lib/base/strings.h"
#include "lib/cli/values.h"
#include "lib/native/process/records.h"
#include "lib/profile/facts.h"
#include "record/regions/channel.h"

typedef struct fg_region_options {
	bool regions;
	double delay; /* In seconds. */
} fg_region_options;

extern const fg_option fg_region_option_table[];

enum {
	FG_DEEPEST_REGION = 64 /* Those further in are counted, and not shown. */
};

/* Start from {.fd = -1}. */
typedef struct fg_regions {
	int fd; /* Readable when there is something to collect, or -1. */
	fg_region_options options;
	uint64_t since;

	/* Of the thread that empties the rings. */
	fg_region_channel channel;
	fg_strings names;
	uint64_t unstored;

	/* Of the writing thread. */
	struct fg_region_thread *threads;
	const char *path[FG_DEEPEST_REGION];
	fg_strings visited; /* The paths of the regions that have ended. */
	fg_facts *visits;   /* By path. */
	size_t visit_capacity;
	uint64_t shared_since; /* When the whole program's outermost region began. */
	uint64_t begun, unbalanced, unended, too_deep, forgotten;
	uint64_t kept, outside, early; /* Weights of samples. */
} fg_regions;

/* The regions around a sample, outermost first. */
typedef struct fg_region_path {
	const char *const *names;
	size_t count;
	uint64_t since; /* A wait counts only from then, as when the delay ended. */
} fg_region_path;

/* Call before the fork and before any thread: it changes this process's environment. Close it even
 * after a failure. */
fg_status fg_regions_open(fg_regions *regions, const fg_region_options *options, bool has_command,
			  fg_error *error);

/* Sampling starts now. Call it before the writing thread is given a record. */
void fg_regions_start(fg_regions *regions);

/* For the thread that empties the rings: passes on what the program has said, as records. */
void fg_regions_collect(fg_regions *regions, fg_record_sink *sink, void *context);

/* After the last collection. A program that goes on is no longer listened to. */
void fg_regions_stop(fg_regions *regions);

/* For the writing thread: every record in time order. Returns whether a sample is kept, and then
 * sets `*path`, which lasts until the next call. */
bool fg_regions_admit(fg_regions *regions, const fg_record *record, fg_region_path *path);

/* After the last record: a comment with each region's visits and their length. Those that are
 * still open count until `now`. */
void fg_regions_write_visits(fg_regions *regions, uint64_t now, fg_buffer *out);

void fg_regions_tell(const fg_regions *regions, const fg_notes *notes);
void fg_regions_close(fg_regions *regions);

#endif
