#include "compare/compare.h"

#include <math.h>

#include "compare/study.h"

static kg_item summary_item(const kg_study *study, const char *name, double limit) {
    bool gated = isfinite(limit) && !study->metric.relative;
    kg_row row = {.name = kg_str_of(name),
                  .kind = kg_is_host_time(&study->metric) ? KG_KIND_HOST : KG_KIND_KERNEL,
                  .gated = gated,
                  .limit_percent = gated ? limit : NAN};
    return (kg_item){.row = row, .rule = kg_rule_unset()};
}

kg_status kg_study_open(kg_study *study, const kg_comparison *comparison, kg_result *result,
                        kg_workload *workload, kg_pairs *pairs, kg_error *err) {
    *study = (kg_study){comparison, comparison->settings, result, workload};
    KG_TRY(kg_admit_runs(study, err));
    workload->unit = study->runs.items[0].profile->origin.metric.unit;
    study->total = summary_item(study, "total", study->settings->limits.total);
    study->step = summary_item(study, "step", study->settings->limits.step);
    kg_make_items(study, pairs);
    KG_TRY(kg_check_benchmarks(study, err));
    KG_TRY(kg_choose_steps(study, err));
    workload->history_count = study->runs.count - kg_judged_runs(study);
    kg_find_parts(study);
    kg_measure_items(study);
    return kg_check_same_program(study, err);
}

void kg_study_close(kg_study *study) {
    KG_EACH (item, study->items)
        for (int side = 0; side < KG_SIDES; side++)
            KG_FREE(item->row.sides[side].names);
    KG_FREE(study->items);
    KG_FREE(study->parts);
    KG_FREE(study->runs);
    kg_arena_free(&study->scratch);
}

static int by_name(const kg_row *a, const kg_row *b) {
    return a->kind != b->kind ? KG_ORDER(a->kind, b->kind) : kg_str_compare(a->name, b->name);
}

typedef struct {
    double time;
    kg_row *row;
} ranked;

static int by_time(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return a->time != b->time ? KG_ORDER(b->time, a->time) : by_name(a->row, b->row);
}

static void rank_rows(kg_workload *workload, int side) {
    KG_VEC(ranked) order = {0};
    KG_EACH (row, workload->rows)
        if (row->in_total && row->sides[side].calls)
            KG_PUSH(order, (ranked){row->sides[side].judged, row});
    KG_SORT(order, by_time);
    for (size_t i = 0; i < order.count; i++)
        order.items[i].row->sides[side].rank = i + 1;
    KG_FREE(order);
}

static int severity(kg_verdict verdict) {
    static const int order[] = {[KG_ERROR] = 6, [KG_FAIL] = 5,     [KG_INCONCLUSIVE] = 4, [KG_WAIVED] = 3,
                                [KG_PASS] = 2,  [KG_IMPROVED] = 1, [KG_IGNORED] = 0};
    return order[verdict];
}

static int worst_first(const void *left, const void *right) {
    const kg_row *a = left, *b = right;
    if (a->verdict != b->verdict)
        return KG_ORDER(severity(b->verdict), severity(a->verdict));
    double a_gain = a->sides[KG_CANDIDATE].judged - a->sides[KG_BASELINE].judged;
    double b_gain = b->sides[KG_CANDIDATE].judged - b->sides[KG_BASELINE].judged;
    if (a_gain != b_gain)
        return a->verdict == KG_IMPROVED ? KG_ORDER(a_gain, b_gain) : KG_ORDER(b_gain, a_gain);
    if (a->sides[KG_CANDIDATE].judged != b->sides[KG_CANDIDATE].judged)
        return KG_ORDER(b->sides[KG_CANDIDATE].judged, a->sides[KG_CANDIDATE].judged);
    return by_name(a, b);
}

static kg_verdict worse(kg_verdict so_far, kg_verdict verdict) {
    return (verdict == KG_FAIL || verdict == KG_INCONCLUSIVE) && severity(verdict) > severity(so_far)
               ? verdict
               : so_far;
}

static kg_verdict overall_verdict(kg_study *study) {
    kg_verdict verdict = worse(worse(KG_PASS, study->total.row.verdict), study->step.row.verdict);
    bool judged = study->step.row.gated;
    KG_EACH (item, study->items) {
        verdict = worse(verdict, item->row.verdict);
        judged |= item->row.verdict != KG_IGNORED && item->row.sides[KG_CANDIDATE].judged > 0;
    }
    if (judged || verdict != KG_PASS)
        return verdict;
    study->total.row.verdict = KG_INCONCLUSIVE;
    study->total.row.reason = "nothing was judged";
    kg_notes_add(&study->result->warnings, "nothing-gated",
                 "nothing was judged: every kernel is ignored, switched off or without a duration");
    return KG_INCONCLUSIVE;
}

static void hand_over_rows(kg_study *study, kg_workload *workload) {
    workload->total = study->total.row;
    workload->step = study->step.row;
    KG_RESERVE(workload->rows, study->items.count);
    KG_EACH (item, study->items)
        KG_PUSH(workload->rows, item->row);
    study->items.count = 0;
    KG_SORT(workload->rows, worst_first);
    for (int side = 0; side < KG_SIDES; side++)
        rank_rows(workload, side);
}

kg_status kg_compare_workload(const kg_comparison *comparison, kg_result *result, kg_error *err) {
    kg_workload workload = {.name = kg_arena_copy(&result->arena, comparison->name),
                            .runs = {comparison->baseline, comparison->candidate}};

    kg_study study;
    kg_pairs pairs = {0};
    kg_status status = kg_study_open(&study, comparison, result, &workload, &pairs, err);
    if (status == KG_OK) {
        kg_weigh_noise(&study);
        kg_compare_like_runs(&study);
        kg_judge_items(&study);
        workload.verdict = overall_verdict(&study);
        kg_describe_method(&study);
        hand_over_rows(&study, &workload);
        KG_PUSH(result->workloads, workload);
        result->verdict = worse(result->verdict, workload.verdict);
        result->inconclusive_fails |=
            workload.verdict == KG_INCONCLUSIVE && comparison->settings->inconclusive_fails;
    }
    kg_study_close(&study);
    kg_pairs_free(&pairs);
    return status;
}
