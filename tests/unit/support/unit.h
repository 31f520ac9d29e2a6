/* What every unit test includes. */
#ifndef FG_TESTS_UNIT_H
#define FG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Starts a test: TEST(name_of_the_behaviour) { ... } */
#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
