/* Building small profiles by hand, and checking text. */
#ifndef FG_TESTS_PROFILES_H
#define FG_TESTS_PROFILES_H

#include "lib/profile/profile.h"

/* Adds "main;parse" and returns its node. */
uint32_t add_stack(fg_profile *profile, const char *stack, size_t column, uint64_t weight);

/* Fails unless the profile's folded text, without a header, is `expected`. */
void assert_folded(const fg_profile *profile, const char *expected);

/* Fails unless the buffer holds `expected`, and frees it. */
void assert_buffer(fg_buffer *buffer, const char *expected);

#endif
