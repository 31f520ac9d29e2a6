/* How much one input may ask of us. docs/limits.md states the same for users. */
#ifndef FG_BASE_LIMITS_H
#define FG_BASE_LIMITS_H

#include <stdint.h>

#include "lib/base/fail.h"

typedef enum fg_limit {
	FG_LIMIT_LINE,
	FG_LIMIT_DEPTH,
	FG_LIMIT_NESTING,
	FG_LIMIT_NODES,
	FG_LIMIT_NAMES,
	FG_LIMIT_HELD,
	FG_LIMIT_RATIO,
	FG_LIMIT_COUNT,
} fg_limit;

/* {0} is the default. */
typedef struct fg_limits {
	uint64_t chosen[FG_LIMIT_COUNT];
} fg_limits;

/* The most that is allowed, or UINT64_MAX for no limit. */
uint64_t fg_limits_most(const fg_limits *limits, fg_limit limit);

/* Applies "depth=2M", "depth=none" or "none", or several of them with commas between. */
fg_status fg_limits_parse(fg_limits *limits, const char *text, fg_error *error);

/* Says that `subject`, such as "a string", passes the limit, and how to raise it. The place is
 * left to the caller. Returns FG_BAD_INPUT. */
fg_status fg_limits_refuse(const fg_limits *limits, fg_limit limit, const char *subject,
			   fg_error *error);

#endif
