#include "support/unit.h"

#include "report/check/parts.h"

static void add_run(kg_runs *runs, kg_str function, kg_listing listing) {
    kg_profile *profile = kg_profile_new(
        &(kg_origin){.metric = {KG_STR("cycles"), KG_STR("cycles"), .varies = KG_VARIES_SAMPLES}});
    uint32_t id = kg_catalog_kernel(&profile->catalog, KG_KIND_KERNEL, function);
    kg_kernel_add(&profile->catalog.kernels.items[id], 1, 1);
    kg_catalog_set_listing(&profile->catalog, id, listing);
    KG_PUSH(runs->profiles, profile);
}

static void counts_the_top_function_under_each_sides_name(void **state) {
    enum { SCALAR = 1 << KG_MIX_ALL, VECTOR = SCALAR | 1 << KG_MIX_VECTOR, FUSED = VECTOR | 1 << KG_MIX_FMA };
    const kg_instruction code[] = {{.classes = SCALAR}, {.classes = VECTOR}, {.classes = FUSED}};
    const kg_str names[KG_SIDES] = {KG_STR("add_vectorized"), KG_STR("add_simple")};
    kg_runs runs[KG_SIDES] = {0};
    kg_row top = {.name = names[KG_CANDIDATE]};
    kg_workload workload = {
        .name = KG_STR("add"), .per = "run", .verdict = KG_FAIL, .total.change_percent = 200};
    (void)state;
    for (int side = 0; side < KG_SIDES; side++) {
        add_run(&runs[side], names[side], (kg_listing){code, side == KG_BASELINE ? 3 : 1});
        KG_PUSH(top.sides[side].names, names[side]);
        top.sides[side].rank = 1;
        workload.runs[side] = &runs[side];
        workload.total.sides[side].judged = side == KG_BASELINE ? 1e6 : 3e6;
    }
    kg_result result = {0};
    KG_PUSH(workload.rows, top);
    KG_PUSH(result.workloads, workload);

    kg_document document = {0};
    kg_buf out = {0};
    kg_add_versions_table(&document, &result);
    kg_write_terminal(&document, (kg_terminal_style){.width = 100}, &out);
    assert_string_equal(out.data,
                        "  Workload  Top function  Before   After   Change  Vector  FMA     Verdict\n"
                        "  add       add_simple    1.00 M  3.00 M  +200.0%  2 -> 0  1 -> 0  fail\n");
    kg_buf_free(&out);
    kg_document_free(&document);
    kg_result_clear(&result);
    for (int side = 0; side < KG_SIDES; side++)
        kg_runs_free(&runs[side]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_the_top_function_under_each_sides_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
