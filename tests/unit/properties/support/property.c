#include "tests/unit/properties/support/property.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* It is there only under a sanitizer, which ends the program without cmocka's knowing. */
extern void on_sanitizer_death(void (*callback)(void)) __asm__("__sanitizer_set_death_callback")
	__attribute__((weak));

static const property *unfinished;
static uint64_t seed;

/* SplitMix64, for which neighbouring seeds are as good as any. */
uint64_t roll(dice *d, uint64_t sides)
{
	uint64_t bits = d->state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return sides ? (bits ^ bits >> 31) % sides : 0;
}

void shuffle(dice *d, void *items, size_t count, size_t item_size)
{
	for (; count > 1; count--) {
		char *last = (char *)items + (count - 1) * item_size;
		char *other = (char *)items + roll(d, count) * item_size;

		for (size_t i = 0; i < item_size; i++) {
			const char byte = last[i];

			last[i] = other[i];
			other[i] = byte;
		}
	}
}

static uint64_t setting(const char *name, uint64_t usual)
{
	const char *text = getenv(name);
	char *end;

	if (!text || !*text)
		return usual;
	const uint64_t value = strtoull(text, &end, 10);

	if (*end || value == 0)
		fail_msg("%s must be a number above 0", name);
	return value;
}

static void tell_seed(void)
{
	if (unfinished)
		fprintf(stderr,
			"# To repeat the failure: FG_PROPERTY_SEED=%" PRIu64
			" FG_PROPERTY_ROUNDS=1 %s '%s'\n",
			seed, program_invocation_name, unfinished->name);
	unfinished = NULL;
}

static void run_rounds(void **state)
{
	const property *tested = *state;
	const uint64_t rounds = setting("FG_PROPERTY_ROUNDS", tested->rounds);

	seed = setting("FG_PROPERTY_SEED", 1);
	unfinished = tested;
	for (uint64_t round = 0; round < rounds; round++, seed++)
		tested->check(&(dice){seed}, tested->subject);
	unfinished = NULL;
}

static int after_rounds(void **state)
{
	(void)state;
	tell_seed();
	return 0;
}

int check_properties(const property *properties, size_t count, const char *only)
{
	int failed = 0;

	if (on_sanitizer_death)
		on_sanitizer_death(tell_seed);
	for (size_t i = 0; i < count; i++) {
		property tested = properties[i];
		const struct CMUnitTest tests[] = {
			{tested.name, run_rounds, NULL, after_rounds, &tested}};

		if (!only || fnmatch(only, tested.name, 0) == 0)
			failed += cmocka_run_group_tests(tests, NULL, NULL);
	}
	return failed;
}
