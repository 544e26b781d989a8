#include "support/unit.h"

#include <math.h>

#include "base/hash.h"
#include "stats/creep.h"
#include "stats/shared_noise.h"

enum { RUNS = 80, TRIALS = 300 };

static double uniform(uint64_t *seed) {
    return ((double)(kg_hash_number(++*seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static void fill(double *values, size_t count, double noise, uint64_t *seed) {
    for (size_t i = 0; i < count; i++)
        values[i] = 7 + noise * normal(seed);
}

static void raise_from(double *values, size_t from, double size) {
    for (size_t i = from; i < RUNS; i++)
        values[i] += size;
}

/* Frees the levels. */
static bool steps_at(kg_levels levels, size_t run, size_t within) {
    bool found = false;
    KG_EACH (stretch, levels.stretches)
        found |= kg_opens_with_step(&levels, stretch, 0.02) && stretch->from + within >= run &&
                 stretch->from <= run + within;
    KG_FREE(levels.stretches);
    return found;
}

static double creep_of(const double *values) {
    kg_levels levels = kg_fit_levels(values, RUNS);
    kg_step_role roles[RUNS] = {0};
    for (size_t i = 1; i < levels.stretches.count; i++)
        roles[i] = fabs(levels.stretches.items[i].first - levels.stretches.items[i - 1].last) > 0.05
                       ? KG_STEP_ALONE
                       : KG_STEP_ADDS;
    kg_creeps found = kg_find_creep(&levels.stretches, roles);
    double change = found.count == 1 ? found.items[0].change : found.count ? NAN : 0;
    KG_FREE(found);
    KG_FREE(levels.stretches);
    return change;
}

static void a_step_is_placed_and_sized_past_gaps_and_outliers(void **state) {
    (void)state;
    double values[RUNS];
    fill(values, RUNS, 0.005, &(uint64_t){1});
    raise_from(values, 30, 0.1);
    values[0] = values[30] = values[RUNS - 1] = NAN;
    values[10] += 2;
    values[50] = values[51] = 5;
    kg_levels levels = kg_fit_levels(values, RUNS);
    assert_int_equal(levels.stretches.count, 2);
    const kg_stretch *after = &levels.stretches.items[1];
    assert_true(after[-1].from == 1 && after->from == 31 && after->to == RUNS - 1 && !levels.provisional);
    assert_true(fabs(after->first - after[-1].last - 0.1) < 0.005 && fabs(levels.noise - 0.005) < 0.002);
    KG_FREE(levels.stretches);
}

static void noise_of_any_shape_is_seldom_a_change(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int shape = 0; shape < 4; shape++) {
        int alarms = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double values[RUNS];
            fill(values, RUNS, shape ? 0.005 : 0.05, &seed);
            for (size_t i = 0; i < RUNS; i++)
                values[i] += shape == 1   ? 0.2 * (uniform(&seed) < 0.5)
                             : shape == 2 ? 0.2 * (uniform(&seed) < 0.15)
                             : shape == 3 ? 0.01 / uniform(&seed)
                                          : 0;
            kg_levels levels = kg_fit_levels(values, RUNS);
            const kg_stretch *first = levels.stretches.items;
            alarms += levels.stretches.count > 1u + levels.provisional ||
                      fabs(first->last - first->first) > KG_LEAST_CREEP;
            KG_FREE(levels.stretches);
        }
        assert_in_range(alarms, 0, TRIALS / 50);
    }
}

static void a_new_level_is_provisional_until_it_lasts(void **state) {
    (void)state;
    for (size_t runs = 1; runs <= KG_LASTING_RUNS; runs++) {
        double values[RUNS];
        fill(values, RUNS, 0.005, &(uint64_t){3});
        raise_from(values, RUNS - runs, 0.2);
        kg_levels levels = kg_fit_levels(values, RUNS);
        assert_int_equal(levels.provisional, runs < KG_LASTING_RUNS);
        assert_true(steps_at(levels, RUNS - runs, 0));
    }
}

static void a_speed_that_often_recurs_is_no_new_level(void **state) {
    (void)state;
    double values[RUNS];
    fill(values, RUNS, 0.005, &(uint64_t){4});
    for (size_t i = 3; i < RUNS; i += 5)
        values[i] += 0.2;
    values[RUNS - 1] += 0.2;
    assert_false(steps_at(kg_fit_levels(values, RUNS), RUNS - 1, 2));
}

static void ten_small_steps_are_one_creep_and_a_large_one_is_none(void **state) {
    (void)state;
    uint64_t seed = 5;
    double values[RUNS];
    for (size_t apart = 1; apart <= 6; apart++) {
        fill(values, RUNS, 0.002, &seed);
        for (size_t merge = 0; merge < 10; merge++)
            raise_from(values, 10 + merge * apart, 0.02);
        assert_true(fabs(creep_of(values) - 0.2) < 0.01);
    }
    for (size_t percent = 4; percent <= 20; percent += 16) {
        fill(values, RUNS, 0.002, &seed);
        raise_from(values, 40, (double)percent / 100);
        assert_true(creep_of(values) == 0);
    }
}

static void a_step_back_ends_a_creep_and_a_reverted_one_does_not(void **state) {
    (void)state;
    kg_stretch stretches[] = {{0, 10, 0, 0.08}, {10, 20, 0.5, 0.5}, {20, 30, 0.08, 0.16}, {30, 40, 0, 0.08}};
    const kg_step_role roles[] = {KG_STEP_ADDS, KG_STEP_ALONE, KG_STEP_ALONE, KG_STEP_ALONE};
    kg_creeps found = kg_find_creep(&(kg_stretches){stretches, KG_COUNT(stretches)}, roles);
    assert_int_equal(found.count, 2);
    assert_true(found.items[0].to == 29 && fabs(found.items[0].change - 0.16) < 1e-9 &&
                found.items[1].from == 30);
    KG_FREE(found);
}

static void short_and_empty_series_have_one_level_or_none(void **state) {
    (void)state;
    const double values[] = {NAN, 1, 1, NAN, 3};
    for (size_t count = 0; count <= KG_COUNT(values); count++) {
        kg_levels noisy = kg_fit_levels(values, count), exact = kg_exact_levels(values, count);
        assert_int_equal(noisy.stretches.count, count > 1);
        assert_int_equal(exact.stretches.count, (count > 1) + (count > 4));
        KG_FREE(noisy.stretches);
        KG_FREE(exact.stretches);
    }
}

static void the_machine_is_taken_out_and_a_change_of_all_rows_stays(void **state) {
    (void)state;
    enum { ROWS = 12 };
    uint64_t seed = 6;
    double values[ROWS][RUNS], machine[RUNS];
    fill(machine, RUNS, 0.1, &seed);
    raise_from(machine, 60, 0.6);
    for (size_t row = 0; row < ROWS; row++) {
        fill(values[row], RUNS, 0.005, &seed);
        for (size_t i = 0; i < RUNS; i++)
            values[row][i] += machine[i] * (1 + (double)row / ROWS);
    }
    raise_from(values[0], 25, 0.04);
    assert_false(steps_at(kg_fit_levels(values[0], RUNS), 25, 2));
    kg_levels levels[ROWS] = {0};
    kg_error err;
    assert_int_equal(kg_fit_together((double *)values, ROWS, RUNS, 2, levels, &err), KG_OK);
    assert_true(steps_at(levels[0], 25, 0));
    for (size_t row = 1; row < ROWS; row++)
        assert_true(steps_at(levels[row], 60, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_placed_and_sized_past_gaps_and_outliers),
        cmocka_unit_test(noise_of_any_shape_is_seldom_a_change),
        cmocka_unit_test(a_new_level_is_provisional_until_it_lasts),
        cmocka_unit_test(a_speed_that_often_recurs_is_no_new_level),
        cmocka_unit_test(ten_small_steps_are_one_creep_and_a_large_one_is_none),
        cmocka_unit_test(a_step_back_ends_a_creep_and_a_reverted_one_does_not),
        cmocka_unit_test(short_and_empty_series_have_one_level_or_none),
        cmocka_unit_test(the_machine_is_taken_out_and_a_change_of_all_rows_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
