#include "base/buffer.h"
#include "readers/perf/instructions.h"
#include "support/unit.h"

typedef struct {
    const char *text, *kinds;
    const char *beside; /* another instruction of the function */
} kind_case;

static void expect(const kind_case *cases, size_t count, const char *usual_neighbour) {
    static const char *const names[KG_MIX_COUNT] = {"",        "vector",    "128",      "256",
                                                    "512",     "fma",       "scalar",   "move",
                                                    "aligned", "unaligned", "prefetch", "branch"};
    for (const kind_case *each = cases; each < cases + count; each++) {
        kg_instruction code[] = {{.text = kg_str_of(each->text)},
                                 {.text = kg_str_of(each->beside ? each->beside : usual_neighbour)}};
        kg_classify_instructions(code, KG_COUNT(code));
        kg_buf found = {0};
        for (unsigned kind = 0; kind < KG_MIX_COUNT; kind++)
            if (code[0].classes >> kind & 1)
                kg_buf_printf(&found, "%s%s", found.len ? " " : "", names[kind]);
        if (!kg_str_is(kg_buf_str(&found), each->kinds))
            fail_msg("%s is '%s', not '%s'", each->text, kg_buf_str(&found).data, each->kinds);
        kg_buf_free(&found);
    }
}

static void sorts_x86_in_both_syntaxes(void **state) {
    (void)state;
    static const kind_case cases[] = {
        {"vfmadd213ps (%rdx,%rax,1),%ymm1,%ymm0", "vector 256 fma"},
        {"vfmadd231pd zmm0{k1},zmm1,ZMMWORD PTR [rax]", "vector 512 fma"},
        {"vfnmsub132sd %xmm1,%xmm2,%xmm0", "fma scalar"},
        {"vmovups ymm0,YMMWORD PTR [rax]", "vector 256 move unaligned"},
        {"vmovdqa64 %zmm0,(%rax)", "vector 512 move aligned"},
        {"vbroadcastss (%rsi),%ymm1", "vector 256 move"},
        {"addps %xmm1,%xmm0", "vector 128"},
        {"pminsd %xmm1,%xmm0", "vector 128"},
        {"mulss xmm0,DWORD PTR [rax]", "scalar"},
        {"cvtsi2sdq (%rax),%xmm0", "scalar"},
        {"faddp %st,%st(1)", "scalar"},
        {"movss (%rax),%xmm0", "move"},
        {"movq %xmm0,%rax", "move"},
        {"rep stos %rax,%es:(%rdi)", "move"},
        {"popcnt %rax,%rax", ""},
        {"lea 0x10(%rip),%rax # 4080 <ymm_table>", ""},
        {"prefetcht0 0x40(%rax)", "prefetch"},
        {"notrack jmp *%rax", "branch"},
        {"call 1030 <copy_xmm>", "branch"},
        {"vzeroupper", ""},
    };
    expect(cases, KG_COUNT(cases), "add $0x1,%rax");
}

static void scalar_code_in_vector_registers_is_not_vectorised(void **state) {
    (void)state;
    static const kind_case cases[] = {
        {"pxor %xmm0,%xmm0", ""},
        {"vxorps xmm0,xmm1,xmm1", "", "vaddps ymm0,ymm0,ymm1"},
        {"movaps %xmm1,%xmm0", "move"},
        {"andps 0x10(%rip),%xmm0", ""},
        {"movups (%rax),%xmm0", "move unaligned"},
        {"movups (%rax),%xmm0", "vector 128 move unaligned", "addps %xmm1,%xmm0"},
        {"movups (%rax),%xmm0", "vector 128 move unaligned", "add $0x10,%rax"},
        {"mov v0.16b, v1.16b", "move", "fadd s0, s0, s1"},
        {"movi v0.2s, #0x0", "move", "add x0, x0, #0x4"},
        {"ldr q0, [x0]", "vector 128 move", "fadd v0.4s, v0.4s, v1.4s"},
    };
    expect(cases, KG_COUNT(cases), "addss %xmm1,%xmm0");
}

static void sorts_aarch64(void **state) {
    (void)state;
    static const kind_case cases[] = {
        {"fmla v0.4s, v1.4s, v2.s[0]", "vector 128 fma"},
        {"fadd v0.2s, v0.2s, v1.2s", "vector"},
        {"fmla z0.s, p0/m, z1.s, z2.s", "vector fma"},
        {"ld1w {z0.s}, p0/z, [x1, x3, lsl #2]", "vector move"},
        {"fmadd s0, s1, s2, s0", "fma scalar"},
        {"scvtf d0, x1", "scalar"},
        {"ldp x29, x30, [sp], #16", "move"},
        {"prfm pldl1keep, [x0, #64]", "prefetch"},
        {"b.ne 7c0 <f+0x10>  // b.any", "branch"},
        {"bic x0, x0, x1", ""},
        {"ret", "branch"},
        {"fmadd.s fa0,fa1,fa2,fa0", "", "addi a0,a0,4"},
    };
    expect(cases, KG_COUNT(cases), "add x0, x0, #0x10");
}

static void a_sample_also_counts_for_the_instruction_before_it(void **state) {
    (void)state;
    const kg_instruction loop[] = {
        {.percent = 1, .classes = 1 << KG_MIX_VECTOR}, {.percent = 90}, {.percent = 9}};
    kg_mix mix = kg_listing_mix((kg_listing){loop, KG_COUNT(loop)});
    assert_int_equal((int)mix.percent[KG_MIX_VECTOR], 1);
    assert_int_equal((int)mix.percent_with_next[KG_MIX_VECTOR], 91);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_x86_in_both_syntaxes),
        cmocka_unit_test(scalar_code_in_vector_registers_is_not_vectorised),
        cmocka_unit_test(sorts_aarch64),
        cmocka_unit_test(a_sample_also_counts_for_the_instruction_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
