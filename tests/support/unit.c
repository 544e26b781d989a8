#include "support/unit.h"

#include "base/hash.h"

void assert_str_is(kg_str actual, const char *expected) {
    if (!kg_str_is(actual, expected))
        fail_msg("\"%.*s\" is not \"%s\"", KG_FMT(actual), expected);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

uint64_t test_random(uint64_t *state, uint64_t bound) {
    return kg_hash_number(++*state) % bound;
}
