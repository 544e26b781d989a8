#include <stdio.h>

#include "base/glob.h"
#include "support/pair_text.h"
#include "support/unit.h"

/* The two run at different places and rates, so that only their names can pair them. */
static void assert_names_pair(const char *before, const char *after, const char *format, const char *reason) {
    char expected[512];
    snprintf(expected, sizeof expected, format, before, after);
    assert_pairs(SKETCH({before}, {"x"}, {"y"}), SKETCH({"x"}, {"y"}, {after, .times = 2}), expected, reason);
}

static void pairs_names_that_drifted(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"blur(float*)", "_Z4blurPf.kd", "spelled"},
        {"Blur", "Blur[SIMD16 {4; 1; 1} {64; 1; 1}]", "spelled"},
        {"void k<(int)64, (bool)1>(const float *)", "void k<64ul, true>(float const*)", "spelled"},
        {"void k<int=64, bool=0>(void)", "k<64, false>()", "spelled"},
        {"k<<unnamed>::Op>", "k<(anonymous namespace)::Op>", "spelled"},
        {"k<f()::[lambda(int) (instance 2)]>", "k<f()::{lambda(int)#2}>", "spelled"},
        {"k<f()::{lambda(int)#2}>", "k<f()::{lambda(int)#5}>", "lambda"},
        {"k<f()::'lambda0'(int)>", "k<f()::{lambda(int)#2}>", "lambda"},
        {"k<f()::$_0>", "k<f()::$_3>", "lambda"},
        {"triton_poi_fused_relu_4", "triton_poi_fused_relu_11", "counter"},
        {"triton_per_fused_exp_sum_1", "triton_per_fused_sum_exp_1", "order"},
        {"triton_poi_fused_relu_4", "triton_poi_fused_relu_4_abcdefghijklmnopqrstuvwxyz234567abcdef", "hash"},
        {"loop_add_fusion", "loop_add_fusion_2", "counter"},
        {"loop_add_fusion.2", "loop_add_fusion_2", "spelled"},
        {"cub::Sort<cub::Key>", "cub::CUB_200500_860_NS::Sort<cub::CUB_200500_860_NS::Key>",
         "none to CUB_200500"},
        {"k<at::detail::Array<int, 2> >", "k<std::array<int, 2ul> >", "helper type"},
        {"_GLOBAL__N__0badf00d_7_blur_cu_12345678::k", "(anonymous namespace)::k", "anonymous"},
        {"hip_parallel_launch_local_memory<F>(F)", "hip_parallel_launch_constant_memory<F>()", "Kokkos"},
        {"__omp_offloading_1a_2b_solve_l10", "__omp_offloading_3c_4d_solve_l14", "line"},
        {"solve", "solve.constprop.0.isra.0", "cloned"},
        {"_Z5solvei", "_Z5solvei.isra.0", "cloned"},
        {"_ZN1a1f17h0123456789abcdefE", "_ZN1a1f17hfedcba9876543210E", "hash"},
        {"void k<float>(float*)", "void k<float>(T1 *, int)", "parameter"},
        {"void k<float>(float*)", "void lib::k<float>(float*)", "namespace"},
        {"k", "void lib::k<float>(float*)", "bare name"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        assert_names_pair(cases[i][0], cases[i][1], "%s=%s", cases[i][2]);
        assert_names_pair(cases[i][1], cases[i][0], "%s=%s", NULL);
    }
}

static void pairs_tuned_variants_as_replaced(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"turing_hgemm_256x64_tn", "ampere_hgemm_64x64_tn"},
        {"void scale<4, float>(float*)", "void scale<2, float>(float*)"},
        {"matmul_BLOCK_K_32", "matmul_BLOCK_K_64"},
        {"Cijk_Ailk_Bjlk_HHS_BH_MT64x64x16_SE", "Cijk_Ailk_Bjlk_H_HS_BH_MT32x32x8_SN"},
        {"sm86_xmma_fprop_implicit_gemm_f16", "turing_scudnn_128x32_relu_nn"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++)
        assert_names_pair(cases[i][0], cases[i][1], "%s>%s", NULL);
}

static void keeps_other_work_apart(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"turing_hgemm_256x64_tn", "turing_hgemm_256x64_nt"},
        {"sm90_xmma_gemm_bf16_tn_tilesize64x64", "sm90_xmma_gemm_f16_tn_tilesize64x64"},
        {"void scale<4, float>(float*)", "void scale<4, double>(double*)"},
        {"void attend<64, true>()", "void attend<64, false>()"},
        {"triton_poi_fused_relu_4", "triton_red_fused_relu_4"},
        {"stage_1", "stage_2"},
        {"Tree::walk(int)", "Graph::walk(int)"},
        {"move(H2D)", "move(D2H)"},
    };
    for (size_t i = 0; i < KG_COUNT(cases); i++)
        assert_names_pair(cases[i][0], cases[i][1], "%s> | >%s", NULL);
}

static void never_merges_what_both_sides_tell_apart(void **state) {
    (void)state;
    const sketched *twins = SKETCH({"fusion"}, {"fusion_1"}, {"f.isra.0"}, {"f.isra.1"}, {"k<{lambda()#1}>"},
                                   {"k<{lambda()#2}>"});
    assert_pairs(twins, twins, "", NULL);
    assert_pairs(SKETCH({"__omp_offloading_1_2_f_l9"}, {"__omp_offloading_1_2_f_l20"}),
                 SKETCH({"__omp_offloading_5_6_f_l20"}, {"__omp_offloading_5_6_f_l31"}),
                 "__omp_offloading_1_2_f_l9=__omp_offloading_5_6_f_l20 | "
                 "__omp_offloading_1_2_f_l20=__omp_offloading_5_6_f_l31",
                 "line");
    assert_pairs(SKETCH({"f::h0000000000000001"}, {"f::h0000000000000002", .times = 3}),
                 SKETCH({"f::h000000000000000a", .times = 3}, {"f::h000000000000000b"}),
                 "f::h0000000000000001=f::h000000000000000b | f::h0000000000000002=f::h000000000000000a",
                 "hash");
}

static void sums_instances_that_nothing_singles_out(void **state) {
    (void)state;
    assert_pairs(SKETCH({"f::h0000000000000001"}, {"f::h0000000000000002"}),
                 SKETCH({"f::h000000000000000a"}, {"f::h000000000000000b"}),
                 "f::h0000000000000001+f::h0000000000000002=f::h000000000000000a+f::h000000000000000b",
                 "versions");
    assert_pairs(SKETCH({"f"}), SKETCH({"f"}, {"f.cold"}, {"f.part.0"}), "f=f+f.cold+f.part.0", "parts");
    assert_pairs(SKETCH({"f"}), SKETCH({"f"}, {"f.constprop.0"}), "f=f+f.constprop.0", "versions");
}

static void repairs_a_family_that_shifted(void **state) {
    (void)state;
    assert_pairs(SKETCH({"fusion_1", 9000}, {"fusion_2", 500}, {"fusion_3", 70000}),
                 SKETCH({"fusion_1", 2000}, {"fusion_2", 9100}, {"fusion_3", 510}, {"fusion_4", 90000}),
                 "fusion_1=fusion_2 | fusion_2=fusion_3 | fusion_3=fusion_4 | >fusion_1", "counter");
    assert_pairs(SKETCH({"fusion_1", .grid = 8}, {"fusion_2", .grid = 16}),
                 SKETCH({"fusion_1", .grid = 16}, {"fusion_2", .grid = 4}, {"fusion_3", .grid = 8}),
                 "fusion_1=fusion_3 | fusion_2=fusion_1 | >fusion_2", NULL);
    assert_pairs(SKETCH({"fusion_1"}, {"fusion_2"}),
                 SKETCH({"fusion_1", 1040}, {"fusion_2", 1300}, {"fusion_3", 50}), ">fusion_3", NULL);
}

static void an_operator_named_after_its_kernel_shifts_with_it(void **state) {
    (void)state;
    assert_pairs(
        SKETCH({"fusion_1", 1000, "fusion.1"}, {"fusion_2", 1500, "fusion.2"}),
        SKETCH({"fusion_1", 700, "fusion.1"}, {"fusion_2", 1000, "fusion.2"}, {"fusion_3", 1500, "fusion.3"}),
        "fusion_1=fusion_2 | fusion_2=fusion_3 | >fusion_1", NULL);
}

static kg_pairing_hint hint_by_name(void *context, int side, const kg_named *kernel) {
    (void)context;
    bool forced = kg_str_is(kernel->raw, side == KG_BASELINE ? "old" : "new");
    return (kg_pairing_hint){forced ? KG_STR("x") : KG_STR(""), kg_glob_match(KG_STR("debug*"), kernel->raw)};
}

static bool forbid_globs(void *context, const kg_named *baseline, const kg_named *candidate) {
    const char *const *globs = context;
    return kg_glob_match(kg_str_of(globs[0]), baseline->raw) &&
           kg_glob_match(kg_str_of(globs[1]), candidate->raw);
}

static void assert_pairs_under(const sketched *baseline, const sketched *candidate, const char *forbidden[2],
                               const char *expected) {
    kg_runs runs[KG_SIDES] = {0};
    sketch_steps(&runs[KG_BASELINE], baseline, 2);
    sketch_steps(&runs[KG_CANDIDATE], candidate, 2);
    assert_pairs_of_runs(runs, &(kg_pairing_rules){hint_by_name, forbid_globs, forbidden}, expected, NULL);
}

static void obeys_the_policy(void **state) {
    (void)state;
    const char *none[] = {"", ""}, *a_to_b[] = {"a*", "b*"}, *all[] = {"*", "*"};
    assert_pairs_under(SKETCH({"old"}, {"x"}), SKETCH({"x"}, {"new"}), none, "old=new");
    assert_pairs_under(SKETCH({"x"}, {"a"}), SKETCH({"x"}, {"debug"}), none, "a> | >debug");
    assert_pairs_under(SKETCH({"x"}, {"a"}), SKETCH({"x"}, {"b"}), a_to_b, "a> | >b");
    assert_pairs_under(SKETCH({"x"}, {"a"}), SKETCH({"x"}, {"b"}, {"c"}), a_to_b, "a>c | >b");
    assert_pairs_under(SKETCH({"fusion_1", 9000}, {"fusion_2", 500}),
                       SKETCH({"fusion_1", 20}, {"fusion_2", 9000}, {"fusion_3", 500}), all, ">fusion_3");
}

static void assert_pair_names(const sketched *baseline, const sketched *candidate, const char *expected) {
    kg_runs runs[KG_SIDES] = {0};
    sketch_steps(&runs[KG_BASELINE], baseline, 2);
    sketch_steps(&runs[KG_CANDIDATE], candidate, 2);
    kg_arena arena = {0};
    kg_pairs pairs = {0};
    kg_pair_kernels(&runs[KG_BASELINE], &runs[KG_CANDIDATE], &(kg_pairing_rules){hint_by_name}, &arena,
                    &pairs);
    kg_str rest = kg_str_of(expected);
    KG_EACH (pair, pairs)
        assert_str_is(kg_str_split(&rest, '|'), pair->name.data);
    assert_str_is(rest, "");
    kg_pairs_free(&pairs);
    kg_arena_free(&arena);
    for (int side = 0; side < KG_SIDES; side++)
        kg_runs_free(&runs[side]);
}

static void names_a_pair_after_the_baseline(void **state) {
    (void)state;
    assert_pair_names(
        SKETCH({"fusion_1", .grid = 2}, {"x"}, {"_Z5smallv", 10}, {"_Z5largev"}, {"y"}, {"old"}),
        SKETCH({"fusion_1", .grid = 9}, {"fusion_2", .grid = 2}, {"x"}, {"both"}, {"y"}, {"new"}),
        "x|fusion_1|x (2)|large()|y|fusion_1 (new)");
    assert_pair_names(SKETCH({"stays", 9000}, {"went"}), SKETCH({"stays", 9000, .times = 2}), "went");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_names_that_drifted),
        cmocka_unit_test(pairs_tuned_variants_as_replaced),
        cmocka_unit_test(keeps_other_work_apart),
        cmocka_unit_test(never_merges_what_both_sides_tell_apart),
        cmocka_unit_test(sums_instances_that_nothing_singles_out),
        cmocka_unit_test(repairs_a_family_that_shifted),
        cmocka_unit_test(an_operator_named_after_its_kernel_shifts_with_it),
        cmocka_unit_test(obeys_the_policy),
        cmocka_unit_test(names_a_pair_after_the_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
