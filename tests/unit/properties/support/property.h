/* Tests that run on many random inputs. Each round follows from one seed, which a failure prints.
 * FG_PROPERTY_SEED sets the first round's seed, and FG_PROPERTY_ROUNDS the number of rounds. */
#ifndef FG_TESTS_PROPERTY_H
#define FG_TESTS_PROPERTY_H

#include "lib/base/array.h"
#include "lib/base/fail.h"
#include "tests/unit/support/unit.h"

typedef struct dice {
	uint64_t state;
} dice;

/* From 0 to `sides` - 1. */
uint64_t roll(dice *d, uint64_t sides);

#define PICK(d, array) ((array)[roll((d), FG_COUNT_OF(array))])

void shuffle(dice *d, void *items, size_t count, size_t item_size);

typedef struct property {
	const char *name;
	void (*check)(dice *d, const void *subject);
	uint64_t rounds;
	const void *subject; /* For a check that serves several properties. */
} property;

#define PROPERTY(name) static void name(dice *d, const void *subject __attribute__((unused)))
#define ROUNDS(check, rounds) ((property){#check, check, rounds, NULL})

/* Runs them as cmocka tests: all, or those whose name matches `only`, unless that is NULL. */
int check_properties(const property *properties, size_t count, const char *only);

/* Fails with the error's message unless `call` gives FG_OK. It may use `&error`. */
#define MUST(call)                                                                                 \
	do {                                                                                       \
		fg_error error;                                                                    \
		if ((call) != FG_OK)                                                               \
			fail_msg("%s", error.message);                                             \
	} while (0)

#endif
