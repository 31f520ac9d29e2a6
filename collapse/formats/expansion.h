/* Bounds what a file's shared tables expand to. A reference of a few bytes can stand for a long
 * name or a deep stack, so that a small file could otherwise ask for work without end. */
#ifndef FG_COLLAPSE_FORMATS_EXPANSION_H
#define FG_COLLAPSE_FORMATS_EXPANSION_H

#include "collapse/builder.h"

/* Set `reading`, and leave the rest 0. */
typedef struct fg_expansion {
	fg_reading *reading;
	uint64_t spent, allowed;
} fg_expansion;

enum {
	FG_EXPANSION_STEP = 16 /* What one step along a stack or a table costs, in bytes. */
};

/* Only for fg_expansion_spend: raises the allowance to what the input read so far has earned. */
bool fg_expansion_renew(fg_expansion *expansion);

/* Counts `bytes` against the limit on the ratio. False once that is passed: the reader then fails
 * as if memory had run out, and fg_read_profile gives the true cause. */
static inline bool fg_expansion_spend(fg_expansion *expansion, uint64_t bytes)
{
	expansion->spent += bytes;
	return expansion->spent <= expansion->allowed || fg_expansion_renew(expansion);
}

/* As fg_builder_frame, for a place whose texts come from a table. FG_NONE past the limit. */
uint32_t fg_expansion_frame(fg_expansion *expansion, fg_builder *builder,
			    const fg_location *location);

#endif
