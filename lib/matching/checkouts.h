/* Finds the folders in which the runs of a comparison had the same source tree, such as old/ and
 * new/, from the paths of their files alone. */
#ifndef FG_MATCHING_CHECKOUTS_H
#define FG_MATCHING_CHECKOUTS_H

#include "lib/base/fail.h"
#include "lib/base/strings.h"

typedef struct fg_source_file {
	fg_str path;
	uint64_t runs; /* A bit for each run that sampled it. Later runs have higher bits. */
	double share;  /* Of a side's weight, with that of its callees. */
	bool is_shown; /* Names include its folder. */
} fg_source_file;

/* Changes each path to the one that the file has in the latest checkout. New paths are kept in
 * `paths`. False if memory ran out. */
bool fg_checkouts_unify(fg_source_file *files, size_t count, fg_strings *paths,
			const fg_notes *notes);

#endif
