#include "ingest/digest/digest.h"

#include <math.h>

#include "support/unit.h"

static void launch(kg_trace *trace, char name, int64_t duration, uint32_t op) {
    uint32_t kernel = kg_trace_kernel(trace, KG_KIND_KERNEL, (kg_str){&name, 1});
    kg_trace_add_launch(trace, &(kg_launch){KG_NO_TIME, duration, .kernel = kernel, .op = op});
}

/* Each letter is a launch of the kernel with that name. */
static kg_trace *trace_of(const char *letters) {
    kg_trace *trace = kg_trace_new(KG_STR("made"));
    for (const char *name = letters; *name; name++)
        launch(trace, *name, 100, 0);
    return trace;
}

static kg_profile *digest_and_free(kg_trace *trace) {
    kg_profile *profile = kg_digest(trace);
    kg_trace_free(trace);
    return profile;
}

static void the_repeating_pattern_gives_the_steps(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"abcabcabc", "111222333"},
        {"xyabcabcabcz", "001112223330"},
        {"aabbaabbaabb", "111122223333"},
        {"abcabcabcab", "11122233300"},
        {"abcdacbdabcd", "111122223333"},             /* two streams swap their order */
        {"abcabcxabcabcabc", "1112222333444555"},     /* one step does more */
        {"eababheababheababh", "111111222222333333"}, /* layers inside a step */
        {"aaaa", "1234"},
        {"aaaaaabbb", "000000000"}, /* phases */
        {"abcdef", "000000"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_trace *trace = trace_of(cases[i][0]);
        kg_profile *profile = kg_digest(trace);
        char steps[32] = "";
        for (size_t at = 0; at < trace->launches.count; at++)
            steps[at] = (char)('0' + trace->launches.items[at].step);
        assert_string_equal(steps, cases[i][1]);
        assert_int_equal(profile->steps.count, trace->steps.count);
        assert_int_equal(profile->step_source, trace->steps.count ? KG_STEPS_INFERRED : KG_STEPS_NONE);
        kg_profile_free(profile);
        kg_trace_free(trace);
    }
}

static void a_long_run_keeps_exact_sums_in_bounded_space(void **state) {
    (void)state;
    kg_trace *trace = trace_of("");
    for (int i = 0; i < 10000; i++)
        launch(trace, 'a', i == 4321 ? 9000 : i % 10 ? 100 : 300, 0);
    kg_profile *profile = digest_and_free(trace);
    const kg_series *series = profile->series.items;
    assert_int_equal(series->samples.count, KG_SERIES_SAMPLES);
    assert_int_equal(series->cells.count, KG_MAX_STEPS);
    assert_int_equal(series->longest.items[0].duration, 9000);
    assert_true(series->total == 1208900 && series->median == 100 && series->least == 100);
    int64_t total = 0, slow = 0;
    KG_EACH (cell, series->cells)
        total += cell->total;
    KG_EACH (sample, series->samples)
        slow += sample->duration == 300;
    assert_int_equal(total, 1208900);
    assert_in_range(slow, 15, 40);
    kg_profile_free(profile);
}

static void a_kernels_series_are_capped_without_losing_time(void **state) {
    (void)state;
    kg_trace *trace = trace_of("");
    for (uint32_t op = 1; op <= 2000; op++)
        launch(trace, 'a', 10, kg_catalog_text(&trace->catalog, KG_BYTES_OF(op)));
    kg_profile *profile = digest_and_free(trace);
    assert_int_equal(profile->series.count, 2 * KG_MAX_KERNEL_SERIES + 1);
    assert_int_equal(KG_LAST(profile->series).calls, 2000 - 2 * KG_MAX_KERNEL_SERIES);
    kg_profile_free(profile);
}

static void an_impossible_launch_is_only_counted(void **state) {
    (void)state;
    kg_trace *trace = trace_of("aa");
    launch(trace, 'a', -5, 0);
    kg_profile *profile = digest_and_free(trace);
    const kg_series *series = profile->series.items;
    assert_true(series->calls == 2 && series->impossible_calls == 1 && series->least == 100);
    kg_profile_free(profile);
}

static void merged_ranks_equal_one_trace_of_both(void **state) {
    (void)state;
    kg_trace *traces[3] = {trace_of(""), trace_of(""), trace_of("")};
    uint64_t seed = 3;
    for (int rank = 0; rank < 2; rank++)
        for (int i = 0; i < 400; i++) {
            int64_t duration = (int64_t)test_random(&seed, 1000) + 500 * rank;
            launch(traces[rank], "ab"[(i + rank) % 2], duration, 0);
            launch(traces[2], "ab"[(i + rank) % 2], duration, 0);
        }
    kg_profile *merged = digest_and_free(traces[0]), *other = digest_and_free(traces[1]);
    kg_profile *both = digest_and_free(traces[2]);
    kg_profile_merge(merged, other);
    assert_int_equal(merged->steps.count, 200);
    for (size_t id = 0; id < 2; id++) {
        const kg_series *got = &merged->series.items[id], *wanted = &both->series.items[id];
        assert_true(got->calls == wanted->calls && got->total == wanted->total && got->most == wanted->most);
        assert_true(fabs(got->deviation - wanted->deviation) < 1e-6);
        assert_int_equal(got->samples.count, KG_SERIES_SAMPLES);
        assert_int_equal(got->cells.items[0].calls, 2);
        assert_int_equal(KG_LAST(got->longest).duration, KG_LAST(wanted->longest).duration);
    }
    kg_profile_free(merged);
    kg_profile_free(other);
    kg_profile_free(both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_repeating_pattern_gives_the_steps),
        cmocka_unit_test(a_long_run_keeps_exact_sums_in_bounded_space),
        cmocka_unit_test(a_kernels_series_are_capped_without_losing_time),
        cmocka_unit_test(an_impossible_launch_is_only_counted),
        cmocka_unit_test(merged_ranks_equal_one_trace_of_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
