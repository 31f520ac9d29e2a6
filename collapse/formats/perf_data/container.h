/* The outside of perf.data: its header and sections, in file mode and in pipe mode. */
#ifndef FG_COLLAPSE_FORMATS_PERF_DATA_CONTAINER_H
#define FG_COLLAPSE_FORMATS_PERF_DATA_CONTAINER_H

#include "collapse/formats/perf_data/facts.h"
#include "collapse/reader.h"

#define FG_PERF_NO_END UINT64_MAX

typedef struct fg_perf_container {
	fg_input *input;	/* Stands at the first record. */
	uint64_t position, end; /* Of the records, in the file. */
	bool unfinished;	/* perf did not come back to write their size. */

	fg_input copy; /* Of a file that cannot be read out of order. */
} fg_perf_container;

bool fg_perf_container_probe(fg_head head);

/* Reads all but the records. Close it even after a failure. */
fg_status fg_perf_container_open(fg_perf_container *container, fg_reading *reading,
				 fg_perf_facts *facts, fg_error *error);

/* False if the input ends first. */
bool fg_perf_container_skip(fg_perf_container *container, uint64_t count);
void fg_perf_container_close(fg_perf_container *container);

#endif
