/* What lets a question about one function cost no more than that function's share of the tree. */
#ifndef FG_DIFF_ANALYSIS_SPARSE_H
#define FG_DIFF_ANALYSIS_SPARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For each key, a rising list of the items that have it. Item 0, the root, is in none: it ends
 * them. Each of these types must be freed even if making it returned false, for lack of memory. */
typedef struct fg_groups {
	uint32_t *first; /* By key. */
	uint32_t *next;	 /* By item. */
} fg_groups;

bool fg_groups_make(fg_groups *groups, size_t key_count, size_t item_count);
void fg_groups_free(fg_groups *groups);

/* Add the highest item first. */
static inline void fg_groups_add(fg_groups *groups, uint32_t key, uint32_t item)
{
	groups->next[item] = groups->first[key];
	groups->first[key] = item;
}

/* A sum for each key, with a list of the keys that were added to. */
typedef struct fg_sums {
	double *values; /* By key. */
	bool *is_used;	/* By key. */
	uint32_t *keys;
	size_t count;
} fg_sums;

bool fg_sums_make(fg_sums *sums, size_t key_count);
void fg_sums_add(fg_sums *sums, uint32_t key, double value);
void fg_sums_clear(fg_sums *sums);
void fg_sums_free(fg_sums *sums);

/* A set of numbers below `size`, which finds the next one in logarithmic time. */
typedef struct fg_marks {
	bool *tree; /* Entry n tells whether 2n or 2n + 1 is set. The numbers start at `size`. */
	size_t size;
} fg_marks;

/* Its size is more than `count`. */
bool fg_marks_make(fg_marks *marks, size_t count);
void fg_marks_add(fg_marks *marks, size_t number);
/* The lowest that is at least `from`, or the size. */
size_t fg_marks_next(const fg_marks *marks, size_t from);
void fg_marks_clear(fg_marks *marks);
void fg_marks_free(fg_marks *marks);

#endif
