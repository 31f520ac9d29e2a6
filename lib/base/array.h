/* Arrays kept as a pointer and a capacity. */
#ifndef FG_BASE_ARRAY_H
#define FG_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define FG_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns the moved array and raises `*capacity`, or returns `items` and leaves it. */
void *fg_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items; new room is not cleared. False if memory ran out, with the array
 * intact. Evaluates its arguments more than once. */
#define FG_RESERVE(items, capacity, needed)                                                        \
	((needed) <= (capacity) ||                                                                 \
	 ((items) = fg_array_grow((items), &(capacity), (needed), sizeof *(items)),                \
	  (needed) <= (capacity)))

/* Adds one item at the end, with the same result. */
#define FG_APPEND(items, count, capacity, ...)                                                     \
	(FG_RESERVE(items, capacity, (count) + 1) &&                                               \
	 ((items)[count] = (__VA_ARGS__), ++(count), true))

/* Binary search. Leaves `at` at the first index below `count` for which `is_before`, an expression
 * in `at`, is false, or else at `count`. */
#define FG_BISECT(at, count, is_before)                                                            \
	do {                                                                                       \
		size_t low_ = 0, high_ = (count);                                                  \
		while ((at) = low_ + (high_ - low_) / 2, low_ < high_)                             \
			if (is_before)                                                             \
				low_ = (at) + 1;                                                   \
			else                                                                       \
				high_ = (at);                                                      \
	} while (0)

/* The order of two numbers, for qsort. */
#define FG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
