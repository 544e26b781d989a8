#include "stats/stopping.h"
#include "support/unit.h"

static void looks_are_even_and_end_at_the_most(void **state) {
    (void)state;
    static const size_t expected[] = {4, 6, 8, 12, 16, 22, 28, 36, 46, 58, 61};
    size_t size = 0;
    for (size_t i = 0; i < KG_COUNT(expected); i++) {
        size = kg_next_look(size, 3, 61);
        assert_int_equal(size, expected[i]);
    }
    assert_int_equal(kg_count_looks(3, 61), KG_COUNT(expected));
    assert_int_equal(kg_count_looks(4, 1), 1);
}

static void all_looks_together_see_each_run_a_few_times(void **state) {
    (void)state;
    for (size_t most = 1; most <= 1000; most++) {
        size_t seen = 0;
        for (size_t size = 0; size < most; seen += size)
            size = kg_next_look(size, 4, most);
        assert_in_range(seen, most, 6 * most);
    }
}

static void an_estimate_near_zero_is_given_up_only_when_little_is_left(void **state) {
    (void)state;
    assert_true(kg_may_yet_exceed(0, 30, 5, 0.1));
    assert_false(kg_may_yet_exceed(0, 30, 5, 0.5));
    assert_true(kg_may_yet_exceed(15, 45, 5, 0.5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looks_are_even_and_end_at_the_most),
        cmocka_unit_test(all_looks_together_see_each_run_a_few_times),
        cmocka_unit_test(an_estimate_near_zero_is_given_up_only_when_little_is_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
