/* Random profiles: small, deep or wide, with recursion and repeated stacks. */
#ifndef FG_TESTS_PROPERTY_INVENT_H
#define FG_TESTS_PROPERTY_INVENT_H

#include "tests/unit/properties/support/property.h"
#include "tests/unit/properties/support/stacks.h"

enum {
	MOST_LINES = 400
};

typedef enum alphabet {
	IDENTIFIERS,
	PRINTABLE, /* UTF-8 with quotes, markup and inner spaces. */
	ANY_BYTES, /* But for `;` and a line feed. Names may be empty, or have a kind's suffix. */
} alphabet;

typedef struct recipe {
	alphabet names;
	uint64_t heaviest; /* The most that one line weighs. 0: the total may near 2^64. */
	unsigned decimals; /* The most that a weight has. */
	bool zeros;	   /* Some weights may be 0, though not the first line's. */
	bool two_columns;  /* There may be two. */
} recipe;

#define ANYTHING ((recipe){ANY_BYTES, 0, 18, true, true})

stacks invent_stacks(dice *d, recipe wanted);

#endif
