/* Weights: exact up to 2^64 - 1, with 18 decimals, so that 0.1 + 0.2 is 0.3. */
#ifndef FG_PROFILE_WEIGHT_H
#define FG_PROFILE_WEIGHT_H

#include "lib/base/buffer.h"

#define FG_WEIGHT_ONE UINT64_C(1000000000000000000)

/* Ends every message about a weight or a sum that is too large: "the total" FG_WEIGHT_OVERFLOWS. */
#define FG_WEIGHT_OVERFLOWS                                                                        \
	" passes 18446744073709551615, the most that fits; unless the file is damaged, "           \
	"write it in a larger unit or read it in parts"

typedef struct fg_weight {
	uint64_t whole;
	uint64_t fraction; /* In units of 1 / FG_WEIGHT_ONE. */
} fg_weight;

typedef enum fg_weight_syntax {
	FG_WEIGHT_VALID,
	FG_WEIGHT_NOT_A_NUMBER,
	FG_WEIGHT_NEGATIVE,
	FG_WEIGHT_TOO_LARGE,
} fg_weight_syntax;

/* Reads all of `text` as 12, 1.5, .5 or 2.5e3. Decimals past the 18th are rounded. */
fg_weight_syntax fg_weight_parse(fg_str text, fg_weight *weight);

/* Plain decimal, with no trailing zeros. */
void fg_weight_write(fg_buffer *out, fg_weight weight);

/* As fg_weight_compare, but sums that differ only by the rounding of fg_weight_scale are equal. */
int fg_weight_compare_rounded(fg_weight a, fg_weight b);

/* Multiplies by `factor`, rounding to 6 decimals or, below 1, to 6 significant digits. False if
 * the product is too large. */
bool fg_weight_scale(fg_weight *weight, long double factor);

static inline fg_weight fg_weight_of(uint64_t whole)
{
	return (fg_weight){whole, 0};
}

/* False on overflow, with `*sum` unchanged. */
static inline bool fg_weight_add(fg_weight *sum, fg_weight more)
{
	uint64_t fraction = sum->fraction + more.fraction, whole;
	bool carry = fraction >= FG_WEIGHT_ONE;

	if (__builtin_add_overflow(sum->whole, more.whole, &whole) ||
	    (carry && whole == UINT64_MAX))
		return false;
	*sum = (fg_weight){whole + carry, carry ? fraction - FG_WEIGHT_ONE : fraction};
	return true;
}

static inline int fg_weight_compare(fg_weight a, fg_weight b)
{
	if (a.whole != b.whole)
		return a.whole < b.whole ? -1 : 1;
	return (a.fraction > b.fraction) - (a.fraction < b.fraction);
}

/* How far apart the two are, whichever is larger. */
static inline fg_weight fg_weight_distance(fg_weight a, fg_weight b)
{
	bool a_larger = fg_weight_compare(a, b) >= 0;
	fg_weight large = a_larger ? a : b, small = a_larger ? b : a;
	bool borrow = large.fraction < small.fraction;

	return (fg_weight){large.whole - small.whole - borrow,
			   large.fraction + (borrow ? FG_WEIGHT_ONE : 0) - small.fraction};
}

/* The greatest one. 0 divides nothing, so it can start a running result. */
static inline uint64_t fg_common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t remainder = a % b;

		a = b;
		b = remainder;
	}
	return a;
}

static inline bool fg_weight_is_zero(fg_weight weight)
{
	return (weight.whole | weight.fraction) == 0;
}

static inline double fg_weight_value(fg_weight weight)
{
	return (double)weight.whole + (double)weight.fraction / (double)FG_WEIGHT_ONE;
}

#endif
