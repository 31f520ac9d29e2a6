#include "lib/base/limits.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/base/scan.h"
#include "lib/base/str.h"

#define MEGA (UINT64_C(1) << 20)
#define SUFFIXES "KMGT"

static const struct {
	const char *name, *unit;
	uint64_t usual;
} table[FG_LIMIT_COUNT] = {
	[FG_LIMIT_LINE] = {"line", "bytes", 256 * MEGA},
	[FG_LIMIT_DEPTH] = {"depth", "frames", MEGA},
	/* V8 nests two levels for each frame, so this must not be met before the depth. */
	[FG_LIMIT_NESTING] = {"nesting", "levels", 4 * MEGA},
	[FG_LIMIT_NODES] = {"nodes", "nodes", 256 * MEGA},
	[FG_LIMIT_NAMES] = {"names", "bytes of names", 4096 * MEGA},
	[FG_LIMIT_HELD] = {"held", "bytes held in memory", 2048 * MEGA},
	[FG_LIMIT_RATIO] = {"ratio", "times the stored size", 1000},
};

uint64_t fg_limits_most(const fg_limits *limits, fg_limit limit)
{
	return limits->chosen[limit] ? limits->chosen[limit] : table[limit].usual;
}

/* 0 if it is no amount, or does not fit. */
static uint64_t parse_amount(fg_str text)
{
	const size_t at = fg_scan_digits_at(text, 0);
	uint64_t amount;

	if (fg_str_equal(text, FG_STR("none")))
		return UINT64_MAX;
	if (!fg_scan_number(fg_str_slice(text, 0, at), &amount))
		return 0;
	if (at == text.len)
		return amount;
	for (size_t i = 0; SUFFIXES[i] && at + 1 == text.len && amount <= UINT64_MAX / 1024; i++) {
		amount *= 1024;
		if (text.data[at] == SUFFIXES[i] || text.data[at] == SUFFIXES[i] + ('a' - 'A'))
			return amount;
	}
	return 0;
}

static fg_status parse_one(fg_limits *limits, fg_str text, fg_error *error)
{
	fg_str name = text;

	if (fg_str_equal(text, FG_STR("none"))) {
		for (size_t i = 0; i < FG_LIMIT_COUNT; i++)
			limits->chosen[i] = UINT64_MAX;
		return FG_OK;
	}
	fg_str_next_field(&text, '=', &name);
	for (size_t i = 0; i < FG_LIMIT_COUNT; i++) {
		if (!fg_str_equal(name, fg_str_of(table[i].name)))
			continue;
		limits->chosen[i] = parse_amount(text);
		if (limits->chosen[i] > 0)
			return FG_OK;
		return fg_fail(error, FG_BAD_ARGUMENT,
			       "expected a whole number from 1, as in %s=5000 or %s=2M, or none",
			       table[i].name, table[i].name);
	}
	return fg_fail(error, FG_BAD_ARGUMENT,
		       "expected none, or NAME=N with one of line, depth, nesting, nodes, names, "
		       "held, ratio");
}

fg_status fg_limits_parse(fg_limits *limits, const char *text, fg_error *error)
{
	for (;;) {
		const size_t length = strcspn(text, ",");
		const fg_status status = parse_one(limits, (fg_str){text, length}, error);

		if (status != FG_OK || !text[length])
			return status;
		text += length + 1;
	}
}

typedef struct amount_text {
	char text[sizeof "18446744073709551615"];
} amount_text;

static amount_text show(uint64_t amount)
{
	amount_text shown;
	size_t steps = 0;

	for (; SUFFIXES[steps] && amount % 1024 == 0; steps++)
		amount /= 1024;
	snprintf(shown.text, sizeof shown.text, "%" PRIu64 "%.*s", amount, steps > 0,
		 &SUFFIXES[steps > 0 ? steps - 1 : 0]);
	return shown;
}

fg_status fg_limits_refuse(const fg_limits *limits, fg_limit limit, const char *subject,
			   fg_error *error)
{
	const uint64_t most = fg_limits_most(limits, limit);

	return fg_fail(error, FG_BAD_INPUT,
		       "%s passes the limit of %s %s; if you trust the file, raise it, as in "
		       "--limit %s=%s or --limit none",
		       subject, show(most).text, table[limit].unit, table[limit].name,
		       show(most <= UINT64_MAX / 2 ? most * 2 : most).text);
}
