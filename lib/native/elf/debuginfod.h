/* Debug files from the servers in DEBUGINFOD_URLS. Without that variable nothing is loaded and
 * nobody is asked. All requests share one allowance of time, after which only the cache serves. */
#ifndef FG_NATIVE_ELF_DEBUGINFOD_H
#define FG_NATIVE_ELF_DEBUGINFOD_H

#include "lib/base/fail.h"
#include "lib/base/str.h"

/* Start from {0}. For one thread at a time. */
typedef struct fg_debuginfod {
	struct fg_debuginfod_client *client;
	bool started, lacks_library;
	size_t late, failed; /* Requests. A file that no server has is neither. */
	int failure;	     /* The last one, as an errno. */
} fg_debuginfod;

/* A descriptor of the debug file for `build_id`, or -1. Its contents are not checked. `servers`
 * may be NULL. */
int fg_debuginfod_fetch(fg_debuginfod *servers, fg_str build_id);

/* Notes what went wrong, if anything did. */
void fg_debuginfod_tell(const fg_debuginfod *servers, const fg_notes *notes);
void fg_debuginfod_free(fg_debuginfod *servers);

#endif
