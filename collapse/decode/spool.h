/* A list of fixed-size records that may outgrow memory. The first few megabytes stay in memory; a
 * longer list moves to a nameless file in $TMPDIR (else /tmp), which vanishes with the process.
 * Append, rewind, then read. The first failure sticks, so one fg_spool_status at the end serves. */
#ifndef FG_COLLAPSE_DECODE_SPOOL_H
#define FG_COLLAPSE_DECODE_SPOOL_H

#include <stdint.h>

#include "lib/base/fail.h"
#include "lib/base/str.h"

/* Only `count` is public. */
typedef struct fg_spool {
	uint64_t count; /* Records appended. */
	size_t record_size;
	char *bytes;
	size_t used, capacity, at;
	uint64_t stored, fetched; /* Bytes in the file, and those of them read back. */
	bool has_file, reading;
	int fd;
	int failure; /* An errno. */
} fg_spool;

#define FG_SPOOL_OF(type) ((fg_spool){.record_size = sizeof(type)})

void fg_spool_append(fg_spool *spool, const void *record);

/* Starts reading at the first record, as often as wanted. Nothing may be appended afterwards. */
void fg_spool_rewind(fg_spool *spool);

/* False at the end, and after a failure. */
bool fg_spool_next(fg_spool *spool, void *record);

/* Orders the records as qsort would, in little memory, and rewinds. */
void fg_spool_sort(fg_spool *spool, int (*compare)(const void *, const void *));

fg_status fg_spool_status(const fg_spool *spool, fg_error *error);

/* Leaves the spool empty and ready for appending. */
void fg_spool_free(fg_spool *spool);

#endif
