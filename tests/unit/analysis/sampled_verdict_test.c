/* Verdicts on sampled functions, from generated profiles. */
#include <math.h>

#include "analysis/check/check.h"
#include "ingest/digest/digest.h"
#include "support/unit.h"

#define PERIOD 250000

typedef struct {
    const char *name;
    double samples;
} function;

static void add_run(kg_runs *runs, const function *functions, size_t count, kg_metric metric,
                    const char *event) {
    kg_trace *trace = kg_trace_new(KG_STR("made"));
    trace->origin.metric = metric;
    trace->origin.event = kg_str_of(event);
    for (size_t i = 0; i < count; i++) {
        uint32_t kernel = kg_trace_kernel(trace, KG_KIND_KERNEL, kg_str_of(functions[i].name));
        int64_t samples = llround(functions[i].samples);
        kg_trace_add_summary(trace,
                             &(kg_summary){kernel, .calls = (uint64_t)samples, .total = samples * PERIOD});
    }
    KG_PUSH(runs->profiles, kg_digest(trace));
    kg_trace_free(trace);
}

/* KG_ERROR stands for a refusal to compare. */
static kg_verdict judge(const kg_runs sides[KG_SIDES], const char *yaml, unsigned looks) {
    kg_policy *policy = NULL;
    kg_result result = {0};
    kg_error err;
    assert_int_equal(kg_policy_parse("policy", kg_str_of(yaml), &policy, &err), KG_OK);
    kg_comparison comparison = {.baseline = &sides[0],
                                .candidate = &sides[1],
                                .settings = &policy->settings,
                                .looks = looks,
                                .in_turns = looks > 0};
    kg_status status = kg_compare_workload(&comparison, &result, &err);
    assert_true(status == KG_OK || status == KG_ERR_DIFFERENT_MEASUREMENT);
    kg_verdict verdict = status ? KG_ERROR : result.verdict;
    kg_result_clear(&result);
    kg_policy_free(policy);
    return verdict;
}

static kg_verdict judge_pair(const function *before, const function *after, kg_metric metric,
                             const char *event, const char *yaml) {
    kg_runs sides[KG_SIDES] = {0};
    add_run(&sides[0], before, 2, metric, "cpu-clock");
    add_run(&sides[1], after, 2, metric, event);
    kg_verdict verdict = judge(sides, yaml, 0);
    kg_runs_free(&sides[0]);
    kg_runs_free(&sides[1]);
    return verdict;
}

static kg_verdict judge_samples(const function *before, const function *after) {
    return judge_pair(before, after, kg_sample_weight, "cpu-clock", "version: 1");
}

static const function usual[] = {{"matmul", 3000}, {"saxpy", 1000}};

static void few_samples_are_weak_evidence(void **state) {
    (void)state;
    assert_int_equal(judge_samples(usual, (function[]){{"matmul", 3000}, {"saxpy", 2000}}), KG_FAIL);
    assert_int_equal(judge_samples((function[]){{"matmul", 30}, {"saxpy", 10}},
                                   (function[]){{"matmul", 30}, {"saxpy", 20}}),
                     KG_INCONCLUSIVE);
}

static void a_handful_of_stray_samples_passes(void **state) {
    (void)state;
    assert_int_equal(judge_samples((function[]){{"matmul", 300}, {"page_fault", 2}},
                                   (function[]){{"matmul", 300}, {"page_fault", 7}}),
                     KG_PASS);
}

static void a_burst_in_place_of_stray_samples_is_held_to_the_limit_for_new_work(void **state) {
    (void)state;
    const function before[] = {{"matmul", 6000}, {"page_fault", 2}};
    assert_int_equal(judge_samples(before, (function[]){{"matmul", 6000}, {"softirq", 100}}), KG_PASS);
    assert_int_equal(judge_samples(before, (function[]){{"matmul", 6000}, {"softirq", 150}}), KG_FAIL);
}

static void added_and_removed_functions_are_judged_by_their_net(void **state) {
    (void)state;
    assert_int_equal(judge_samples(usual, (function[]){{"matmul", 3000}, {"unrelated", 990}}), KG_PASS);
    assert_int_equal(judge_samples(usual, (function[]){{"matmul", 3000}, {"unrelated", 3000}}), KG_FAIL);
}

static void other_events_and_bare_shares_are_refused(void **state) {
    (void)state;
    assert_int_equal(judge_pair(usual, usual, kg_sample_weight, "cycles", "version: 1"), KG_ERROR);
    assert_int_equal(judge_pair(usual, usual, kg_sample_share, "cpu-clock", "version: 1"), KG_ERROR);
    const char *bounded = "{version: 1, rules: [{match: saxpy, max_share: 30%}]}";
    const function grown[] = {{"matmul", 2000}, {"saxpy", 2000}},
                   shrunk[] = {{"matmul", 3900}, {"saxpy", 100}};
    assert_int_equal(judge_pair(usual, shrunk, kg_sample_share, "cpu-clock", bounded), KG_PASS);
    assert_int_equal(judge_pair(usual, grown, kg_sample_share, "cpu-clock", bounded), KG_FAIL);
}

static double wobble(uint64_t *seed, double reach) {
    return 1 + reach * ((double)test_random(seed, 1000) + (double)test_random(seed, 1000) - 1000) / 1000;
}

/* Judges after every round, on a machine whose speed varies from run to run. */
static bool fails_within(unsigned rounds, double slowdown, uint64_t *seed) {
    kg_runs sides[KG_SIDES] = {0};
    bool failed = false;
    for (unsigned round = 0; round < rounds && !failed; round++) {
        for (int side = 0; side < KG_SIDES; side++) {
            double speed = wobble(seed, 0.1);
            function run[] = {{"matmul", 2000}, {"saxpy", side ? 1000 * slowdown : 1000}, {"reduce", 700}};
            for (size_t i = 0; i < KG_COUNT(run); i++)
                run[i].samples *= speed * wobble(seed, 0.1);
            add_run(&sides[side], run, KG_COUNT(run), kg_sample_weight, "cpu-clock");
        }
        failed = judge(sides, "version: 1", rounds) == KG_FAIL;
    }
    kg_runs_free(&sides[0]);
    kg_runs_free(&sides[1]);
    return failed;
}

static void looking_after_every_round_adds_no_false_alarms(void **state) {
    (void)state;
    uint64_t seed = 11;
    int alarms = 0, found = 0;
    for (int trial = 0; trial < 200; trial++) {
        alarms += fails_within(20, 1, &seed);
        found += fails_within(20, 1.15, &seed);
    }
    assert_in_range(alarms, 0, 1);
    assert_in_range(found, 180, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_samples_are_weak_evidence),
        cmocka_unit_test(a_handful_of_stray_samples_passes),
        cmocka_unit_test(a_burst_in_place_of_stray_samples_is_held_to_the_limit_for_new_work),
        cmocka_unit_test(added_and_removed_functions_are_judged_by_their_net),
        cmocka_unit_test(other_events_and_bare_shares_are_refused),
        cmocka_unit_test(looking_after_every_round_adds_no_false_alarms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
