#include "analysis/check/check.h"

#include "analysis/causes/code.h"
#include "analysis/check/code.h"
#include "analysis/check/judge.h"
#include "analysis/check/suite.h"
#include "analysis/check/time_box.h"
#include "analysis/trend/earlier_creep.h"

static int by_name(const kg_row *a, const kg_row *b) {
    int order = a->kind != b->kind ? KG_ORDER(a->kind, b->kind) : kg_str_compare(a->name, b->name);
    return order ? order : kg_str_compare(a->metric.name, b->metric.name);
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

/* Benchmarks differ in scale and in unit, so theirs is in percent. One that went is the worst. */
static double added_cost(const kg_row *row) {
    if (!row->metric.of_suite)
        return row->sides[KG_CANDIDATE].judged - row->sides[KG_BASELINE].judged;
    if (isnan(row->change_percent))
        return row->verdict == KG_PASS ? 0 : INFINITY;
    return row->metric.better == KG_HIGHER_IS_BETTER ? -row->change_percent : row->change_percent;
}

static int worst_first(const void *left, const void *right) {
    const kg_row *a = left, *b = right;
    if (a->verdict != b->verdict)
        return KG_ORDER(severity(b->verdict), severity(a->verdict));
    double a_gain = added_cost(a);
    double b_gain = added_cost(b);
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

static kg_verdict overall_verdict(kg_workload *workload) {
    kg_verdict verdict = worse(worse(KG_PASS, workload->total.verdict), workload->step.verdict);
    bool judged = false;
    KG_EACH (row, workload->rows) {
        verdict = worse(verdict, row->verdict);
        judged |= row->sides[KG_CANDIDATE].judged > 0;
    }
    if (judged || verdict != KG_PASS)
        return verdict;
    workload->total.verdict = KG_INCONCLUSIVE;
    workload->total.why = (kg_why){KG_REASON_NOTHING_JUDGED};
    return KG_INCONCLUSIVE;
}

static kg_method method_of(const kg_check_table *table, const kg_weighing *weighing) {
    const kg_matrix *matrix = &table->matrix;
    kg_method method = weighing->method;
    method.weighed = table->settings->noise && !matrix->metric->relative;
    method.stepped = matrix->stepped;
    method.marked = matrix->marked;
    method.tick_ns = kg_times_launches(matrix->metric) ? matrix->tick_ns : 1;
    method.lengths[0] = kg_reference_run(matrix)->all_steps;
    method.lengths[1] = kg_other_length(matrix);
    method.set_aside = matrix->set_aside;
    for (size_t index = 0; index < matrix->rows.count; index++)
        method.set_aside.stalled_runs +=
            matrix->rows.items[index].is_work ? weighing->rows[index].stalled_runs : 0;
    return method;
}

static kg_status judge_table(const kg_check_table *table, kg_result *result, kg_error *err) {
    const kg_comparison *comparison = table->comparison;
    kg_workload workload = {.name = kg_arena_copy(&result->arena, comparison->name),
                            .unit = kg_reference_run(&table->matrix)->profile->origin.metric.unit,
                            .per = table->matrix.marked ? "step" : "run",
                            .runs = {comparison->baseline, comparison->candidate},
                            .inconclusive_fails = comparison->settings->inconclusive_fails};
    for (size_t at = 0; at < table->matrix.columns.history; at++)
        workload.history_count += !table->matrix.runs.items[at].lacks_steps;
    kg_weighing weighing;
    kg_weigh(table, &weighing);
    kg_level_sums_by_code(table, &weighing);
    kg_evidence *evidence = kg_evidence_new(comparison->baseline, comparison->candidate);
    kg_hearing hearing = {table, &weighing, evidence, result};
    kg_judge_rows(&hearing, &workload);
    kg_hear_witnesses(table, &workload);
    kg_notice_time_box(table, &workload, &result->warnings);
    workload.how = method_of(table, &weighing);
    workload.verdict = overall_verdict(&workload);
    kg_status status = kg_check_reach(&hearing, &workload, err);
    kg_evidence_free(evidence);
    kg_weighing_free(&weighing);
    KG_SORT(workload.rows, worst_first);
    kg_find_compilers(table, &workload.how);
    kg_explain_code(&workload, result);
    kg_find_earlier_creep(table, &workload, &result->arena);
    for (int side = 0; side < KG_SIDES; side++)
        rank_rows(&workload, side);
    KG_PUSH(result->workloads, workload);
    result->verdict = worse(result->verdict, workload.verdict);
    result->inconclusive_fails |= workload.verdict == KG_INCONCLUSIVE && workload.inconclusive_fails;
    return status;
}

kg_status kg_compare_workload(const kg_comparison *comparison, kg_result *result, kg_error *err) {
    kg_check_table table;
    kg_status status = kg_open_table(&table, comparison, result, err);
    status = status ? status : judge_table(&table, result, err);
    kg_close_table(&table);
    return status;
}
