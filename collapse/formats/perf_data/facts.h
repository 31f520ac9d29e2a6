/* What a perf.data file says about its recording: events, build-ids and the machine. A file keeps
 * this in sections around the data, and a pipe in records of perf's own. Start from {0}. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_FACTS_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_FACTS_H

#include "lib/base/strings.h"
#include "lib/native/arch/arch.h"
#include "lib/native/process/records.h"

enum {
	FG_PERF_FEATURE_BUILD_ID = 2,
	FG_PERF_FEATURE_RELEASE = 4,
	FG_PERF_FEATURE_ARCH = 6,
	FG_PERF_FEATURE_EVENT_NAMES = 12,
	FG_PERF_FEATURE_SAMPLE_TIME = 21,
	FG_PERF_FEATURE_DIRECTORY = 24,
};

enum {
	FG_PERF_RECORD_ATTR = 64, /* The first of the types that are not the kernel's. */
	FG_PERF_RECORD_TRACING_DATA = 66,
	FG_PERF_RECORD_BUILD_ID = 67,
	FG_PERF_RECORD_FINISHED_ROUND = 68,
	FG_PERF_RECORD_AUXTRACE = 71,
	FG_PERF_RECORD_EVENT_UPDATE = 78,
	FG_PERF_RECORD_FEATURE = 80,
	FG_PERF_RECORD_COMPRESSED = 81,
	FG_PERF_RECORD_COMPRESSED2 = 83,
};

typedef struct fg_build_id {
	uint8_t bytes[FG_BUILD_ID_SIZE]; /* Padded with zeros. */
	uint8_t size;			 /* 0 if unknown. */
} fg_build_id;

typedef struct fg_perf_source {
	struct perf_event_attr attr;
	fg_str name;
	bool is_off_cpu; /* Of `perf record --off-cpu`. */
} fg_perf_source;

/* Where the records can be read again. `size` is 0 in a pipe. */
typedef struct fg_perf_stored_records {
	int fd;
	uint64_t offset, size;
} fg_perf_stored_records;

typedef struct fg_perf_facts {
	fg_perf_source *events;
	size_t event_count, event_capacity;
	bool has_stack_copies;
	fg_str release, machine;	/* As uname gives them; empty if unknown. */
	uint64_t first_time, last_time; /* Of the records, as far as is known yet; else 0. */
	fg_perf_stored_records stored;

	fg_strings texts, ids, paths;
	uint32_t *event_of_id;
	fg_build_id *build_id_of_path;
	size_t id_capacity, path_capacity;
} fg_perf_facts;

/* These three give false if memory ran out, and pass over what they do not know. */
bool fg_perf_facts_add_event(fg_perf_facts *facts, fg_str attr, fg_str ids);
bool fg_perf_facts_add_feature(fg_perf_facts *facts, uint64_t feature, fg_str bytes);
bool fg_perf_facts_add_record(fg_perf_facts *facts, uint32_t type, fg_str record);

/* These two give an index into `events`, or FG_NONE. */
uint32_t fg_perf_facts_event_of_id(const fg_perf_facts *facts, uint64_t id);
uint32_t fg_perf_facts_event_of(const fg_perf_facts *facts, uint32_t type, fg_str record);

fg_build_id fg_perf_facts_build_id(const fg_perf_facts *facts, fg_str path);

/* The recording machine's CPU, or NULL if its stacks cannot be unwound. */
const fg_arch *fg_perf_facts_arch(const fg_perf_facts *facts, uint64_t register_mask);

/* Whether the event is aarch64's, with the link register in its samples. */
bool fg_perf_facts_has_link(const fg_perf_facts *facts, const struct perf_event_attr *attr);

void fg_perf_facts_free(fg_perf_facts *facts);

#endif
