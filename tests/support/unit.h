/* cmocka with the headers that it needs first, and helpers that every unit test may use. */
#ifndef KG_TESTS_UNIT_H
#define KG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

void assert_str_is(kg_str actual, const char *expected);
void assert_contains(const char *text, const char *part);

/* The next number of a seeded sequence, below `bound`. */
uint64_t test_random(uint64_t *state, uint64_t bound);

#endif
