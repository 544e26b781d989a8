#include "stats/margin.h"

#include <math.h>

#include "support/unit.h"

static void bounds_match_the_tables(void **state) {
    (void)state;
    assert_true(fabs(kg_normal_bound(0.025) - 1.95996) < 1e-4);
    assert_true(fabs(kg_normal_bound(1e-6) - 4.75342) < 1e-4);
    const struct { double freedom, exact; } table[] = {{4, 3.747}, {8, 2.896}, {30, 2.457}};
    for (size_t i = 0; i < KG_COUNT(table); i++) {
        double bound = kg_student_bound(kg_normal_bound(0.01), table[i].freedom);
        assert_true(bound >= table[i].exact - 0.001 && bound < 1.03 * table[i].exact);
    }
}

static double normal(uint64_t *seed) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)test_random(seed, 1000000) / 1e6;
    return sum;
}

static double false_alarm_rate(double true_deviation, size_t runs) {
    uint64_t seed = 7;
    double z = kg_normal_bound(0.01), alarms = 0;
    for (int trial = 0; trial < 20000; trial++) {
        double values[2][10];
        for (size_t i = 0; i < 2 * runs; i++)
            values[i % 2][i / 2] = true_deviation * normal(&seed);
        kg_noise noise = {
            0.03, {kg_squares(values[0], runs) + kg_squares(values[1], runs), 2.0 * (double)runs - 2}};
        alarms += kg_mean(values[1], runs) - kg_mean(values[0], runs) >
                  kg_noise_margin(&noise, (double)runs, (double)runs, z);
    }
    return alarms / 20000;
}

static void a_right_prior_keeps_the_stated_rate(void **state) {
    (void)state;
    for (size_t runs = 1; runs <= 10; runs += 2)
        assert_true(false_alarm_rate(0.03, runs) < 0.012);
}

static void repeats_overrule_a_prior_that_is_far_too_small(void **state) {
    (void)state;
    assert_true(false_alarm_rate(0.3, 1) > 0.3);
    assert_true(false_alarm_rate(0.3, 3) < 0.03);
    assert_true(false_alarm_rate(0.3, 10) < 0.02);
}

static void noise_between_jobs_does_not_average_out(void **state) {
    (void)state;
    kg_noise noise = {0.03, {1e-6 * 198, 198}, {0.01 * 9, 9}};
    assert_true(kg_noise_margin(&noise, 100, 100, 2) > 2 * 0.14);
}

static void a_one_sided_change_is_not_scatter(void **state) {
    (void)state;
    double one_way[] = {0, 0, 0, 5, 9}, both_ways[] = {-9, -5, 0, 5, 9};
    assert_true(kg_two_sided_deviation(one_way, 5, 0) == 0);
    assert_true(kg_two_sided_deviation(both_ways, 5, 0) > 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_match_the_tables),
        cmocka_unit_test(a_right_prior_keeps_the_stated_rate),
        cmocka_unit_test(repeats_overrule_a_prior_that_is_far_too_small),
        cmocka_unit_test(noise_between_jobs_does_not_average_out),
        cmocka_unit_test(a_one_sided_change_is_not_scatter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
