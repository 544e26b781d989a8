#include "stats/estimate.h"

#include <math.h>

#include "stats/history.h"
#include "support/unit.h"

enum { ROWS = 12, HISTORY = 20, RUNS = HISTORY + 2 };

static double normal(uint64_t *seed) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)test_random(seed, 100000) / 100000;
    return sum;
}

static void a_step_and_its_revert_are_not_noise(void **state) {
    (void)state;
    const double logs[] = {0, 0.01, 0, 0.7, 0.71, NAN, 0.7, 0, 0.01, 0};
    kg_variance seen = kg_history_variance(logs, KG_COUNT(logs), 1);
    assert_true(seen.freedom == 6 && fabs(sqrt(seen.squares / seen.freedom) - 0.01 / sqrt(2)) < 1e-9);
}

static void the_level_goes_back_to_the_last_step(void **state) {
    (void)state;
    kg_level level = kg_current_level((double[]){1, 1, 1, 0.02, 0.01, 0}, 6, 0.01);
    assert_true(fabs(level.value - 0.01) < 1e-9 && level.runs == 3 && !level.last_was_lucky);
    level = kg_current_level((double[]){0, 0, 0, 0, 0, -0.5}, 6, 0.01);
    assert_true(level.value == 0 && level.last_was_lucky);
    level = kg_current_level((double[]){0, 0, 0, 0, 0, 0.5}, 6, 0.01);
    assert_true(level.value == 0.5 && level.runs == 1);
}

/* Row 0 has the effect. Returns whether its interval lies above zero, and counts the others whose does. */
static bool trial(double effect, uint64_t *seed, int *alarms) {
    kg_columns columns = {HISTORY, 1, 1};
    double values[ROWS][RUNS];
    kg_observed rows[ROWS];
    const kg_observed *controls[ROWS];
    for (size_t run = 0; run < RUNS; run++) {
        double machine = 0.1 * normal(seed);
        for (size_t row = 0; row < ROWS; row++)
            values[row][run] = exp(machine + 0.01 * normal(seed) + (!row && run == RUNS - 1 ? effect : 0));
    }
    for (size_t row = 0; row < ROWS; row++) {
        rows[row] = (kg_observed){values[row], kg_model()->harness};
        controls[row] = &rows[row];
    }
    kg_machine machine = kg_machine_of(controls, ROWS, columns, false);
    kg_explain_shift(&machine, log(1.3), true);
    bool found = false;
    for (size_t row = 0; row < ROWS; row++) {
        kg_estimate estimate = kg_estimate_row(&rows[row], &machine, kg_bounds_for(columns, ROWS, 1));
        assert_true(fabs(estimate.margin - kg_margin_of(&estimate.parts)) < 1e-12);
        found |= !row && estimate.change > estimate.margin;
        *alarms += row && estimate.change > estimate.margin;
    }
    kg_machine_free(&machine);
    return found;
}

static void an_effect_is_found_under_a_machine_that_varies_as_much(void **state) {
    (void)state;
    uint64_t seed = 5;
    int alarms = 0, found = 0;
    for (int round = 0; round < 200; round++)
        found += trial(0.15, &seed, &alarms);
    assert_in_range(found, 190, 200);
    assert_in_range(alarms, 0, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_and_its_revert_are_not_noise),
        cmocka_unit_test(the_level_goes_back_to_the_last_step),
        cmocka_unit_test(an_effect_is_found_under_a_machine_that_varies_as_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
