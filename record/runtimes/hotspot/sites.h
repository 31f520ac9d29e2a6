/* What is known about one address in the code cache: whose it is, and how its frame stands. */
#ifndef FG_RECORD_RUNTIMES_HOTSPOT_SITES_H
#define FG_RECORD_RUNTIMES_HOTSPOT_SITES_H

#include "record/runtimes/hotspot/blobs.h"

typedef struct fg_jvm_site {
	fg_jvm_blob_kind kind;
	fg_generated_rule rule; /* As far as the code alone shows it. */
	uint64_t blob, identity;
	bool is_deoptimised, has_unknown;
	size_t count;
	fg_runtime_frame frames[]; /* Methods, with the inlined ones first; or one for a stub. */
} fg_jvm_site;

/* `pc` is the next instruction if the code is running, and else a return address. NULL if there is
 * no code that can be read. */
const fg_jvm_site *fg_jvm_find_site(fg_inspection *in, uint64_t pc, bool is_running);

#endif
