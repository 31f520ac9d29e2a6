/* How many samples stand behind the part of a profile that a filter keeps. Samples need not weigh
 * the same: in a wall-clock profile one wait may outweigh all the rest. So the count is never
 * scaled by weight. It is exact, or it becomes unknown. */
#ifndef FG_PROFILE_SAMPLE_COUNTS_H
#define FG_PROFILE_SAMPLE_COUNTS_H

#include "lib/profile/profile.h"

typedef enum fg_counting {
	FG_COUNTING_UNKNOWN,
	FG_COUNTING_BY_STACK,  /* The reader counted each stack's samples. */
	FG_COUNTING_BY_WEIGHT, /* Every stack weighs a whole number of mean samples. */
} fg_counting;

/* What must be remembered of a profile, by column, before it is filtered. */
typedef struct fg_unfiltered {
	fg_weight totals[FG_MOST_COLUMNS];
	fg_counting countings[FG_MOST_COLUMNS];
} fg_unfiltered;

fg_unfiltered fg_unfiltered_of(const fg_profile *whole);

/* `part` still has the measures of the whole. Makes them describe the part. */
void fg_profile_recount(fg_profile *part, const fg_unfiltered *whole);

#endif
