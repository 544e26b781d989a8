#include "analysis/bisect/search.h"

#include <math.h>

#include "base/hash.h"
#include "support/unit.h"

enum { COMMITS = 65, TRIALS = 400, END_RUNS = 4 };

typedef struct {
    double levels[COMMITS], noise;
    double shift; /* of the machine, from run `shift_at` on */
    size_t shift_at, runs;
    uint64_t seed;
    kg_suspect commits[COMMITS];
} machine;

static double uniform(machine *self) {
    return ((double)(kg_hash_number(self->seed++) >> 11) + 0.5) / 0x1p53;
}

static kg_status measure(void *context, kg_suspect *commit, size_t left, kg_error *err) {
    (void)left, (void)err;
    machine *self = context;
    double size = sqrt(-2 * log(uniform(self))), error = size * cos(2 * M_PI * uniform(self));
    KG_PUSH(commit->values, self->levels[commit - self->commits] + self->noise * error +
                                (self->runs >= self->shift_at) * self->shift);
    self->runs++;
    return KG_OK;
}

static void add_step(machine *self, size_t place, double step) {
    for (; place < COMMITS; place++)
        self->levels[place] += step;
}

static kg_bracket search(machine *self) {
    kg_suspects line = {0};
    kg_error err;
    for (size_t i = 0; i < COMMITS; i++)
        KG_PUSH(line, &self->commits[i]);
    /* As the command does it: until they clearly differ. */
    double sum = 0;
    for (size_t rounds = 0; rounds < END_RUNS || sum < 3 * self->noise * sqrt(2.0 * (double)rounds);
         rounds++) {
        measure(self, line.items[0], 0, &err);
        measure(self, KG_LAST(line), 0, &err);
        sum += KG_LAST(KG_LAST(line)->values) - KG_LAST(line.items[0]->values);
    }
    kg_bracket bracket;
    assert_int_equal(kg_search_line(&(kg_search){measure, self, 60}, &line, &bracket, &err), KG_OK);
    KG_EACH (commit, line)
        KG_FREE((*commit)->values);
    KG_FREE(line);
    return bracket;
}

/* How many trials found the commit; fails if many name a wrong one. *runs is the mean. */
static size_t count_found(machine pattern, double step, size_t *runs) {
    size_t found = 0, wrong = 0, all_runs = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        machine self = pattern;
        size_t place = 1 + trial % (COMMITS - 1);
        self.seed = trial << 32;
        add_step(&self, place, step);
        kg_bracket bracket = search(&self);
        found += bracket.outcome == KG_NARROWED && bracket.after == place;
        wrong += bracket.outcome == KG_NARROWED && bracket.after != place;
        all_runs += self.runs;
    }
    *runs = all_runs / TRIALS;
    print_message("found %zu, wrong %zu, in %zu runs\n", found, wrong, *runs);
    assert_in_range(wrong, 0, TRIALS / 50);
    return found;
}

static void a_step_of_twice_the_noise_is_found_and_a_larger_one_sooner(void **state) {
    (void)state;
    size_t runs, fewer_runs;
    assert_in_range(count_found((machine){.noise = 0.05}, log(1.1), &runs), TRIALS * 97 / 100, TRIALS);
    assert_int_equal(count_found((machine){.noise = 0.05}, log(1.5), &fewer_runs), TRIALS);
    assert_in_range(runs, 0, 65);
    assert_in_range(fewer_runs, 0, 22);
}

static void a_machine_that_slows_down_midway_is_not_blamed_on_a_commit(void **state) {
    (void)state;
    size_t runs;
    machine slowing = {.noise = 0.02, .shift = 0.15, .shift_at = 2 * END_RUNS + 2};
    assert_in_range(count_found(slowing, 0.1, &runs), TRIALS * 95 / 100, TRIALS);
}

static void of_two_steps_one_is_found(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 20; trial++) {
        machine self = {.noise = 0.005 * (double)(trial % 3), .seed = trial << 32};
        add_step(&self, 10, 0.1);
        add_step(&self, 50, 0.1);
        kg_bracket bracket = search(&self);
        assert_true(bracket.outcome == KG_NARROWED && (bracket.after == 10 || bracket.after == 50));
    }
}

static void creep_is_blamed_on_no_commit(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 20; trial++) {
        machine self = {.noise = 0.005 * (double)(trial % 3), .seed = trial << 32};
        for (size_t place = 1; place < COMMITS; place++)
            add_step(&self, place, 0.003);
        assert_int_equal(search(&self).outcome, KG_GRADUAL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_twice_the_noise_is_found_and_a_larger_one_sooner),
        cmocka_unit_test(a_machine_that_slows_down_midway_is_not_blamed_on_a_commit),
        cmocka_unit_test(of_two_steps_one_is_found),
        cmocka_unit_test(creep_is_blamed_on_no_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
