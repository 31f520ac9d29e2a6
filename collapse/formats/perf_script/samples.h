/* Adds the samples of `perf script` text to a profile, and accounts for them at the end. */
#ifndef FG_COLLAPSE_FORMATS_PERF_SCRIPT_SAMPLES_H
#define FG_COLLAPSE_FORMATS_PERF_SCRIPT_SAMPLES_H

#include "collapse/formats/perf_events/deferred.h"
#include "collapse/formats/perf_events/events.h"
#include "collapse/formats/perf_script/header.h"
#include "collapse/formats/perf_script/stack.h"

typedef enum fg_perf_place {
	FG_PERF_BETWEEN_SAMPLES,
	FG_PERF_IN_SAMPLE,
	FG_PERF_IN_UNCOUNTED, /* A sample of another event, or a record that is no sample. */
} fg_perf_place;

typedef struct fg_perf_samples {
	fg_reading *reading;
	fg_profile *profile;
	fg_perf_stack *stack; /* The caller pushes the frames. */
	fg_perf_events events;

	fg_perf_place place;
	uint32_t root;
	fg_weight weight;
	uint64_t line;
	uint64_t time; /* This and the thread are known only if the order is kept. */
	uint32_t thread;

	fg_perf_deferred deferred;
	uint32_t tid;
	uint64_t cookie;
	bool in_deferred_chain; /* The open "sample" is the chain for `cookie`. */
	bool met_cookie;
	fg_buffer saved;

	fg_buffer root_name;
	uint64_t with_period;
	bool lacked_pid;
} fg_perf_samples;

/* False if memory ran out. Free `samples` either way; that leaves the profile. */
bool fg_perf_samples_init(fg_perf_samples *samples, fg_reading *reading, fg_profile *profile);
void fg_perf_samples_free(fg_perf_samples *samples);

/* Ends any open sample as whole, and opens the one that the current line starts. */
fg_status fg_perf_samples_begin(fg_perf_samples *samples, const fg_perf_header *header,
				fg_error *error);

/* The same for a deferred chain, whose frames are pushed as a sample's. */
fg_status fg_perf_samples_begin_chain(fg_perf_samples *samples, const fg_perf_header *header,
				      uint64_t cookie, fg_error *error);

/* Adds the open sample, if any. `cut` says that its outer callers are missing. */
fg_status fg_perf_samples_end(fg_perf_samples *samples, bool cut, fg_error *error);

/* Adds the samples that follow in the input, and were read into another profile. */
fg_status fg_perf_samples_merge(fg_perf_samples *samples, const fg_perf_samples *later,
				fg_error *error);

/* Fills in the profile's measure, and notes what the user should know about the samples. */
fg_status fg_perf_samples_finish(fg_perf_samples *samples, fg_error *error);

#endif
