#include "base/intern.h"
#include "base/utf8.h"
#include "match/keys.h"
#include "match/names.h"
#include "support/unit.h"

static void cleans_without_losing_identity(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"blur(float*) [clone .kd]", "blur(float*)"},
        {"blur(float*) (.kd)", "blur(float*)"},
        {"_Z4blurPf.kd", "blur(float*)"},
        {"__nv_static_21__3fa55484_4_m_cu_main__Z4blurPf", "blur(float*)"},
        {"__nv_static_99__m_cu", "__nv_static_99__m_cu"},
        {"_Z4blurPf [sm_90]", "blur(float*) [sm_90]"},
        {".kd", ".kd"},
        {"blur(float*,\xC2\xA0int)", "blur(float*, int)"},
        {"_Z4blurPf.isra.0", "blur(float*) [clone .isra.0]"},
        {"_ZTSZ4mainE4Blur", "main::Blur"},
        {"Blur[SIMD16 {4; 1; 1} {64; 1; 1}]", "Blur"},
        {"copy(M2D)[512 bytes]", "copy(M2D)"},
        {"table[12]", "table[12]"},
        {"(anonymous namespace)::blur(int)", "(anonymous namespace)::blur(int)"},
        {"Memcpy DtoD (Device -> Device)", "Memcpy DtoD (Device -> Device)"},
        {"_GLOBAL__N__0badf00d_7_blur_cu_12345678::run", "(anonymous namespace in blur)::run"},
        {"_ZN39_GLOBAL__N__0badf00d_7_edge_cu_123456783runEv", "(anonymous namespace in edge)::run()"},
        {"_ZN12_GLOBAL__N_13runEv", "(anonymous namespace)::run()"},
        {"_ZN3img13Buf$LT$u8$GT$4fill17h0123456789abcdefE", "img::Buf<u8>::fill::h0123456789abcdef"},
        {"_Z4normIDF16bDF16_Li4EEvPT_PT0_", "void norm<__bf16, _Float16, 4>(__bf16*, _Float16*)"},
        {"_Z3actI2bfTnPFT_RKS1_EXadL_Z4silufEEEvPS1_", "void act<bf, T (*)(T const&), &(silu(float))>(T*)"},
        {"_Z9short", "_Z9short"},
        {"f", "f"}, /* a mangled float */
        {"", ""},
    };
    kg_arena arena = {0};
    for (size_t i = 0; i < KG_COUNT(cases); i++)
        assert_str_is(kg_clean_name(&arena, kg_str_of(cases[i][0])), cases[i][1]);
    kg_arena_free(&arena);
}

static void assert_stays_mangled(kg_buf *name) {
    kg_arena arena = {0};
    assert_str_is(kg_clean_name(&arena, kg_buf_str(name)), name->data);
    kg_arena_free(&arena);
    kg_buf_free(name);
}

/* f(a, b<a, a>, b<b<a, a>, b<a, a>>...): each parameter is twice the one before. */
static kg_buf doubling_name(int levels) {
    kg_buf name = {0};
    kg_buf_lit(&name, "_Z1f1a1bIS_S_E");
    for (int i = 1; i < levels; i++) {
        char id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        kg_buf_printf(&name, "S0_IS%c_S%c_E", id, id);
    }
    return name;
}

static void leaves_explosive_names_mangled(void **state) {
    (void)state;
    kg_arena arena = {0};
    kg_buf name = doubling_name(10);
    assert_true(
        kg_str_starts(kg_clean_name(&arena, kg_buf_str(&name)), "f(a, b<a, a>, b<b<a, a>, b<a, a> >, "));
    kg_buf_free(&name);
    kg_arena_free(&arena);

    name = doubling_name(36);
    assert_stays_mangled(&name);

    kg_buf_lit(&name, "_Z"); /* functions nested in each other's template arguments */
    for (int i = 0; i < 40; i++)
        kg_buf_lit(&name, "1fIZ");
    kg_buf_lit(&name, "1gv");
    for (int i = 0; i < 40; i++)
        kg_buf_lit(&name, "E1aEvT_T_T_");
    assert_stays_mangled(&name);

    kg_buf_lit(&name, "_Z1fIJiiiiiiiiiiEEv"); /* pack expansions within each other */
    for (int i = 0; i < 30; i++)
        kg_buf_lit(&name, "Dp1aIT_");
    kg_buf_repeat(&name, 'E', 30);
    assert_stays_mangled(&name);
}

static void short_names_keep_what_differs(void **state) {
    (void)state;
    const kg_str names[] = {
        KG_STR("blur(float*)"),
        KG_STR("void img::detail::map<4, img::detail::Sharpen<float> >(int, img::detail::Sharpen<float>)"),
        KG_STR("void img::map<img::tone(img::View&)::{lambda(float)#1}>(img::View const&, img::View const&)"),
        KG_STR("void img::map<img::tone(img::View&)::{lambda(float)#2}>(img::View const&, img::View const&)"),
        KG_STR("library_matrix_product_half_precision_row_major_tile64x64_stage3"),
        KG_STR("library_matrix_product_half_precision_row_major_tile64x32_stage3"),
        KG_STR("blur(float*)"),
    };
    kg_str shown[KG_COUNT(names)];
    kg_arena arena = {0};
    kg_shorten_names(&arena, names, KG_COUNT(names), 40, shown);
    assert_str_is(shown[0], "blur(float*)");
    assert_str_is(shown[1], "map<4, Sharpen<float>>");
    assert_str_is(shown[2], "map<tone>...#1");
    assert_str_is(shown[3], "map<tone>...#2");
    assert_contains(shown[4].data, "64x64");
    assert_contains(shown[5].data, "64x32");
    assert_str_is(shown[6], "blur(float*)");
    kg_shorten_names(&arena, &names[4], 1, 40, shown); /* with no other to differ from */
    assert_str_is(shown[0], "library_matrix_product_half_...tile64x64");
    kg_arena_free(&arena);
}

static kg_str random_name(kg_arena *arena, uint64_t *seed) {
    static const char *const pieces[] = {"ns::",
                                         "map",
                                         "<",
                                         ">",
                                         "(",
                                         ")",
                                         ", ",
                                         "{lambda(int)#",
                                         "1",
                                         "2}",
                                         "\xc3\xa9",
                                         "triton_",
                                         "_fused",
                                         "_3",
                                         ".isra.0",
                                         "(int)",
                                         "fusion",
                                         "__omp_offloading_",
                                         "_l",
                                         "[",
                                         "]",
                                         "_Z1f",
                                         "S0_",
                                         "(anonymous namespace",
                                         "_GLOBAL__N__",
                                         "::",
                                         "=",
                                         "Cijk_",
                                         "gemm_",
                                         "64x8"};
    kg_buf name = {0};
    for (uint64_t count = test_random(seed, 30); count; count--)
        kg_buf_add(&name, kg_str_of(pieces[test_random(seed, KG_COUNT(pieces))]));
    kg_str copy = kg_arena_copy(arena, kg_buf_str(&name));
    kg_buf_free(&name);
    return copy;
}

static void any_names_shorten_to_distinct_whole_characters(void **state) {
    (void)state;
    enum { COUNT = 400 };
    uint64_t seed = 1;
    for (size_t width = 12; width < 60; width += 7) {
        kg_arena arena = {0};
        kg_intern distinct[2] = {0};
        kg_str names[COUNT], shown[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            names[i] = kg_str_of(
                kg_arena_printf(&arena, "a_prefix_that_all_share_%s", random_name(&arena, &seed).data));
        kg_shorten_names(&arena, names, COUNT, width, shown);
        for (size_t i = 0; i < COUNT; i++) {
            assert_int_equal(kg_intern_add(&distinct[0], names[i]), kg_intern_add(&distinct[1], shown[i]));
            size_t characters = 0;
            for (kg_str rest = shown[i]; rest.len; characters++)
                assert_int_not_equal(kg_utf8_next(&rest), KG_REPLACEMENT_CHARACTER);
            assert_in_range(characters, 1, width);
        }
        kg_intern_free(&distinct[0]);
        kg_intern_free(&distinct[1]);
        kg_arena_free(&arena);
    }
}

static void any_name_gives_keys_of_bounded_size(void **state) {
    (void)state;
    uint64_t seed = 2;
    kg_arena arena = {0};
    kg_key key = {0};
    for (int i = 0; i < 5000; i++) {
        kg_str name = kg_clean_name(&arena, random_name(&arena, &seed));
        for (kg_mask_level level = KG_MASK_SPELLING; level <= KG_MASK_TUNING; level++)
            assert_in_range(kg_make_key(&key, name, level).len, 0, 2 * name.len + 16);
        assert_in_range(kg_make_family_key(&key, name).len, 0, 2 * name.len + 16);
    }
    kg_buf_free(&key.text);
    kg_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleans_without_losing_identity),
        cmocka_unit_test(leaves_explosive_names_mangled),
        cmocka_unit_test(short_names_keep_what_differs),
        cmocka_unit_test(any_names_shorten_to_distinct_whole_characters),
        cmocka_unit_test(any_name_gives_keys_of_bounded_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
