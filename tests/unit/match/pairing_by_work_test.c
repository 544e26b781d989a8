#include "support/pair_text.h"
#include "support/unit.h"

static void pairs_what_took_a_place(void **state) {
    (void)state;
    assert_pairs(SKETCH({"a"}), SKETCH({"b"}), "a>b", "place");
    assert_pairs(SKETCH({"x"}, {"a"}, {"y"}), SKETCH({"x"}, {"b"}, {"y"}), "a>b", "place");
    assert_pairs(SKETCH({"x"}, {"a"}, {"b"}, {"y"}), SKETCH({"x"}, {"f"}, {"y"}), "a+b>f",
                 "2 before, 1 after");
    assert_pairs(SKETCH({"x"}, {"f"}, {"y"}), SKETCH({"x"}, {"a"}, {"b"}, {"y"}), "f>a+b", NULL);
    assert_pairs(SKETCH({"a"}, {"x"}, {"b"}), SKETCH({"c"}, {"x"}, {"d"}), "a>c | b>d", NULL);
}

static void pairs_a_swap_between_kernels_that_both_stay(void **state) {
    (void)state;
    assert_pairs(SKETCH({"a"}, {"x"}, {"a"}, {"y"}, {"b"}, {"z"}),
                 SKETCH({"a"}, {"x"}, {"b"}, {"y"}, {"b"}, {"z"}), "a+b>a+b", "place");
}

static void keeps_a_row_each_for_neighbours_that_were_renamed(void **state) {
    (void)state;
    assert_pairs(SKETCH({"a", .grid = 4}, {"b", .grid = 9}), SKETCH({"c", .grid = 4}, {"d", .grid = 9}),
                 "a>c | b>d", NULL);
    assert_pairs(SKETCH({"blur"}, {"crop"}), SKETCH({"blur_fast"}, {"crop_fast"}),
                 "blur>blur_fast | crop>crop_fast", NULL);
    assert_pairs(SKETCH({"a", .op = "mm"}, {"b", .op = "sum"}), SKETCH({"c", .op = "mm"}, {"d", .op = "sum"}),
                 "a>c | b>d", NULL);
    assert_pairs(SKETCH({"a"}, {"b"}), SKETCH({"c"}, {"d"}), "a+b>c+d", NULL);
}

static void pairs_a_renamed_kernel_that_moved(void **state) {
    (void)state;
    assert_pairs(SKETCH({"fused_norm_rope"}, {"x"}, {"y"}), SKETCH({"x"}, {"fused_norm_rope_cast"}, {"y"}),
                 "fused_norm_rope>fused_norm_rope_cast", "similar");
}

static void leaves_unrelated_changes_apart(void **state) {
    (void)state;
    assert_pairs(SKETCH({"x"}, {"y"}), SKETCH({"x"}, {"n"}, {"y", 5000}), ">n", NULL);
    assert_pairs(SKETCH({"a"}, {"x"}, {"y"}), SKETCH({"x"}, {"n"}, {"y"}), "a> | >n", NULL);
    assert_pairs(SKETCH({"x"}, {"a"}, {"x"}, {"x"}), SKETCH({"x"}, {"x"}, {"n"}, {"x"}), "a> | >n", NULL);
    assert_pairs(SKETCH({"a", .op = "mm"}), SKETCH({"b", .op = "mm"}, {"n", .op = "sort"}), "a>b | >n", NULL);
    assert_pairs(SKETCH({"x"}, {"s"}, {"a"}, {"y"}), SKETCH({"x"}, {"s", 9000}, {"b"}, {"y"}), "a>b", NULL);
    assert_pairs(SKETCH({"x"}, {"m"}, {"a"}, {"y"}, {"z"}, {"m"}),
                 SKETCH({"x"}, {"m"}, {"b"}, {"y"}, {"z"}, {"m", .times = 3}), "a>b", NULL);
    assert_pairs(SKETCH({"x"}, {"a"}), SKETCH({"x"}, {"ncclKernel_Sum"}), "a> | >ncclKernel_Sum", NULL);
    assert_pairs(SKETCH({"x"}, {"a"}), SKETCH({"x"}, {"b", .kind = KG_KIND_COPY}), "a> | >b", NULL);
}

static void takes_in_what_was_fused_from_another_operator(void **state) {
    (void)state;
    assert_pairs(SKETCH({"a", .op = "mm"}, {"b", .op = "add"}), SKETCH({"f", .op = "mm"}), "a+b>f", NULL);
}

static void pairs_by_operator_where_the_place_differs(void **state) {
    (void)state;
    assert_pairs(SKETCH({"a", .op = "aten::mm"}, {"x"}, {"y"}), SKETCH({"x"}, {"y"}, {"b", .op = "aten::mm"}),
                 "a>b", "aten::mm");
    assert_pairs(SKETCH({"a", .op = "all"}, {"w", .op = "all"}, {"x", .op = "all"}, {"y", .op = "all"},
                        {"z", .op = "all"}),
                 SKETCH({"w", .op = "all"}, {"x", .op = "all"}, {"y", .op = "all"}, {"z", .op = "all"},
                        {"n", .op = "all"}),
                 "a> | >n", NULL);
}

static void pairs_copies_by_direction(void **state) {
    (void)state;
    assert_pairs(SKETCH({"HtoD (Pageable)", .kind = KG_KIND_COPY}, {"x"}),
                 SKETCH({"HtoD (Pinned)", .kind = KG_KIND_COPY}, {"x"}, {"DtoH", .kind = KG_KIND_COPY}),
                 "HtoD (Pageable)>HtoD (Pinned) | >DtoH", "direction");
}

static void a_longer_capture_changes_no_call_count(void **state) {
    (void)state;
    kg_runs runs[KG_SIDES] = {0};
    sketch_steps(&runs[0], SKETCH({"x"}, {"a"}, {"y"}, {"z"}), 10);
    sketch_steps(&runs[1], SKETCH({"x"}, {"b"}, {"y"}, {"z"}, {"n"}), 3);
    assert_pairs_of_runs(runs, NULL, "a>b | >n", NULL);
}

static void pairs_what_repeat_runs_swap_among_themselves(void **state) {
    (void)state;
    kg_runs runs[KG_SIDES] = {0};
    for (int side = 0; side < KG_SIDES; side++) {
        sketch_steps(&runs[side], SKETCH({"x"}, {"a"}, {"y"}), 4);
        sketch_steps(&runs[side], SKETCH({"x"}, {"b"}, {"y"}), 4);
    }
    assert_pairs_of_runs(runs, NULL, "a+b>a+b", NULL);
}

static void finds_a_place_when_the_step_starts_elsewhere(void **state) {
    (void)state;
    assert_pairs(SKETCH({"x"}, {"a"}, {"y"}, {"z"}, {"x"}, {"y"}),
                 SKETCH({"x"}, {"y"}, {"x"}, {"b"}, {"y"}, {"z"}), "a>b", NULL);
}

static void assert_summaries_pair(kg_metric metric, const sketched *baseline, const sketched *candidate,
                                  const char *expected, const char *reason) {
    kg_runs runs[KG_SIDES] = {0};
    sketch_summary(&runs[KG_BASELINE], baseline, metric);
    sketch_summary(&runs[KG_CANDIDATE], candidate, metric);
    assert_pairs_of_runs(runs, NULL, expected, reason);
}

static void pairs_summaries_by_likeness_and_call_count(void **state) {
    (void)state;
    assert_summaries_pair(kg_device_time,
                          SKETCH({"a", .times = 7}, {"blur_kernel", .times = 3}, {"c_kernel"}),
                          SKETCH({"b", .times = 7}, {"blurTiled", .times = 6}, {"n_kernel", .times = 2}),
                          "a>b | blur_kernel>blurTiled | c_kernel> | >n_kernel", "call count");
}

static void pairs_sampled_functions(void **state) {
    (void)state;
    kg_metric samples = kg_sample_weight;
    assert_summaries_pair(
        samples, SKETCH({"vector_add_simple", .times = 3}, {"vector_mul_simple", .times = 3}),
        SKETCH({"vector_mul_vectorized", .times = 3}, {"vector_add_vectorized", .times = 3}),
        "vector_add_simple=vector_add_vectorized | vector_mul_simple=vector_mul_vectorized", "similar");
    assert_summaries_pair(samples, SKETCH({"lock_page", .times = 2}), SKETCH({"free_page"}),
                          "lock_page>free_page", "net");
    assert_summaries_pair(samples, SKETCH({"a", .op = "parse", .times = 3}, {"b", .op = "draw", .times = 3}),
                          SKETCH({"c", .op = "draw", .times = 3}, {"d", .op = "parse", .times = 3}),
                          "a>d | b>c", "caller");
    assert_summaries_pair(samples, SKETCH({"loop", .times = 10}, {"dot", .op = "loop", .times = 90}),
                          SKETCH({"loop", .times = 95}), "dot+loop>loop", "caller");
    assert_summaries_pair(samples, SKETCH({"x"}, {"a"}, {"b"}), SKETCH({"x", .times = 50}, {"c", .times = 9}),
                          "a+b>c", "net");
    assert_summaries_pair(samples, SKETCH({"x", .times = 50}), SKETCH({"x", .times = 20}, {"n", .times = 30}),
                          ">n", NULL);
}

static void never_guesses_at_benchmarks(void **state) {
    (void)state;
    assert_summaries_pair(kg_repetition_time, SKETCH({"fusion_1"}, {"BM_sort<8>"}),
                          SKETCH({"fusion_2"}, {"BM_sort<16>"}),
                          "fusion_1> | BM_sort<8>> | >fusion_2 | >BM_sort<16>", NULL);
}

static void sketch_at_random(kg_runs *runs, uint64_t *seed) {
    static const char *const names[] = {"a",    "b",        "a.kd",     "a.cold",   "a.isra.0",   "fusion",
                                        "k<1>", "fusion_1", "fusion_2", "fusion_3", "blur_fast",  "blur",
                                        "k<2>", "k",        "x_dgrad",  "y_wgrad",  "ncclKernel", "n::k<1>"};
    static const char *const ops[] = {NULL, "p", "q", "blur"};
    sketched launches[25] = {{0}};
    for (size_t i = 0, count = 1 + test_random(seed, 24); i < count; i++)
        launches[i] = (sketched){names[test_random(seed, KG_COUNT(names))], (int64_t)test_random(seed, 9999),
                                 ops[test_random(seed, 4)], (uint32_t)test_random(seed, 3)};
    if (*seed % 4)
        sketch_steps(runs, launches, 1 + (unsigned)test_random(seed, 3));
    else
        sketch_summary(runs, launches, *seed % 8 ? kg_sample_weight : kg_device_time);
}

static void assert_each_kernel_once(const kg_runs *runs, const kg_pairs *pairs, int side) {
    kg_intern seen = {0};
    KG_EACH (pair, *pairs)
        KG_EACH (member, pair->members[side]) {
            size_t known = seen.keys.count;
            assert_int_equal(kg_intern_add(&seen, member->raw), known);
        }
    KG_EACH (profile, runs->profiles)
        KG_EACH (kernel, (*profile)->catalog.kernels)
            assert_int_not_equal(kg_intern_find(&seen, kernel->name), KG_NO_ID);
    kg_intern_free(&seen);
}

static void every_kernel_lands_in_one_pair(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 400; round++) {
        kg_runs runs[KG_SIDES] = {0};
        for (int run = 0; run < 2 + round % 4; run++)
            sketch_at_random(&runs[run % 2], &seed);
        kg_arena arena = {0};
        kg_pairs pairs = {0};
        kg_intern names = {0};
        kg_pair_kernels(&runs[0], &runs[1], NULL, &arena, &pairs);
        KG_EACH (pair, pairs) {
            assert_int_equal(kg_intern_add(&names, pair->name), pair - pairs.items);
            assert_non_null(pair->reason);
            assert_int_equal(pair->match == KG_MATCH_ADDED, !pair->members[KG_BASELINE].count);
        }
        for (int side = 0; side < KG_SIDES; side++)
            assert_each_kernel_once(&runs[side], &pairs, side);
        kg_intern_free(&names);
        kg_pairs_free(&pairs);
        kg_arena_free(&arena);
        kg_runs_free(&runs[0]);
        kg_runs_free(&runs[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_what_took_a_place),
        cmocka_unit_test(pairs_a_swap_between_kernels_that_both_stay),
        cmocka_unit_test(keeps_a_row_each_for_neighbours_that_were_renamed),
        cmocka_unit_test(pairs_a_renamed_kernel_that_moved),
        cmocka_unit_test(leaves_unrelated_changes_apart),
        cmocka_unit_test(takes_in_what_was_fused_from_another_operator),
        cmocka_unit_test(pairs_by_operator_where_the_place_differs),
        cmocka_unit_test(pairs_copies_by_direction),
        cmocka_unit_test(a_longer_capture_changes_no_call_count),
        cmocka_unit_test(pairs_what_repeat_runs_swap_among_themselves),
        cmocka_unit_test(finds_a_place_when_the_step_starts_elsewhere),
        cmocka_unit_test(pairs_summaries_by_likeness_and_call_count),
        cmocka_unit_test(pairs_sampled_functions),
        cmocka_unit_test(never_guesses_at_benchmarks),
        cmocka_unit_test(every_kernel_lands_in_one_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
