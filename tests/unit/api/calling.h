/* For tests that see only the public headers. */
#ifndef FG_TESTS_API_CALLING_H
#define FG_TESTS_API_CALLING_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fg/diff.h>

#include "tests/unit/support/unit.h"

enum {
	LOG_SIZE = 1024
};

static inline fg_options *options_with(const char *name, const char *value)
{
	fg_options *options = fg_options_new();
	fg_error error;

	assert_non_null(options);
	assert_int_equal(fg_options_set(options, name, value, &error), FG_OK);
	return options;
}

static inline fg_profile *parsed(const char *text, const fg_options *options)
{
	fg_profile *profile;
	fg_error error;

	assert_int_equal(fg_profile_parse(text, strlen(text), options, &profile, &error), FG_OK);
	return profile;
}

static inline void assert_written(const fg_profile *profile, const char *expected)
{
	fg_options *options = options_with("no-header", NULL);
	fg_error error;
	size_t size;
	char *text;

	assert_int_equal(fg_profile_write_memory(profile, "folded", options, &text, &size, &error),
			 FG_OK);
	assert_string_equal(text, expected);
	assert_int_equal(size, strlen(expected));
	free(text);
	fg_options_release(options);
}

/* `log` has LOG_SIZE bytes. */
static inline void log_line(void *log, const char *line)
{
	const size_t used = strlen(log);

	snprintf((char *)log + used, LOG_SIZE - used, "%s\n", line);
}

#endif
