/* A result as rows, for CSV and spreadsheets. */
#include "report/check/parts.h"
#include "report/inputs.h"
#include "report/steps.h"

static void put_row(kg_arena *arena, kg_table *table, const kg_workload *workload, const kg_row *row) {
    const char *sum = row == &workload->total ? "total" : row == &workload->step ? "step" : NULL;
    if (row->metric.of_suite && !kg_is_time(&row->metric))
        table->unit = KG_FIELD_AMOUNT;
    kg_put_code(table, workload->name);
    kg_put_name(table, sum ? kg_str_of(sum) : row->name);
    kg_put_text(table, sum ? sum : kg_kind_name(row->kind));
    kg_put_text(table, kg_match_name(row->match));
    kg_put_text(table, kg_verdict_name(row->verdict));
    kg_put_number(table, KG_FIELD_PERCENT, row->change_percent);
    kg_put_number(table, KG_FIELD_PERCENT, row->low_percent);
    kg_put_number(table, KG_FIELD_PERCENT, row->high_percent);
    kg_put_number(table, KG_FIELD_PERCENT, row->limit_percent);
    kg_put_code(table, row->metric.unit);
    kg_put_text(table, workload->per);
    for (int side = 0; side < KG_SIDES; side++) {
        kg_put_count(table, row->sides[side].calls);
        kg_put_number(table, KG_FIELD_AMOUNT, (double)row->sides[side].total);
        kg_put_number(table, KG_FIELD_AMOUNT, kg_judged_on(workload, row, side));
    }
    kg_put_code(table, kg_row_explanation(arena, row, SIZE_MAX));
    kg_put_code(table, row->metric.name);
}

static void add_rows(kg_document *document, const kg_result *result) {
    static const kg_column columns[] = {
        {NULL, "workload"},
        {NULL, "name"},
        {NULL, "kind"},
        {NULL, "match"},
        {NULL, "verdict"},
        {NULL, "change_percent"},
        {NULL, "low_percent"},
        {NULL, "high_percent"},
        {NULL, "limit_percent"},
        {NULL, "unit"},
        {NULL, "per"},
        {NULL, "baseline_calls"},
        {NULL, "baseline_total", 0, true},
        {NULL, "baseline_judged", 0, true},
        {NULL, "candidate_calls"},
        {NULL, "candidate_total", 0, true},
        {NULL, "candidate_judged", 0, true},
        {NULL, "explanation"},
        {NULL, "metric"},
        {0},
    };
    kg_table *table = kg_add_table(document, "Kernels", KG_FIELD_TIME, columns);
    KG_EACH (workload, result->workloads) {
        if (kg_workload_unit(workload) != KG_FIELD_TIME)
            table->unit = KG_FIELD_AMOUNT;
        for (size_t i = 0; kg_judged_row(workload, i); i++)
            put_row(&document->arena, table, workload, kg_judged_row(workload, i));
    }
}

static void add_error(kg_document *document, const kg_result *result) {
    static const kg_column columns[] = {{NULL, "verdict"}, {NULL, "code"}, {NULL, "file"},
                                        {NULL, "message"}, {NULL, "fix"},  {0}};
    kg_table *table = kg_add_table(document, "Error", KG_FIELD_TIME, columns);
    kg_put_text(table, kg_verdict_name(result->verdict));
    kg_put_text(table, kg_status_name(result->error.code));
    kg_put_text(table, result->error.file);
    kg_put_text(table, kg_result_sentence(&document->arena, result));
    kg_put_text(table, result->error.fix);
}

void kg_tabulate_result(const void *subject, kg_document *document) {
    const kg_result *result = subject;
    if (result->verdict == KG_ERROR) {
        add_error(document, result);
        return;
    }
    add_rows(document, result);
    kg_add_versions_table(document, result);
    kg_table *steps =
        kg_add_steps_table(document, (const kg_column[]){{NULL, "workload"}, {NULL, "side"}, {0}});
    kg_table *inputs = kg_add_inputs_table(document);
    KG_EACH (workload, result->workloads)
        for (int side = 0; side < KG_SIDES; side++) {
            const char *labels[] = {kg_arena_copy(&document->arena, workload->name).data,
                                    kg_side_names[side]};
            kg_put_steps(steps, workload->runs[side], labels, KG_COUNT(labels));
            kg_put_input(document, inputs, kg_side_names[side], workload->runs[side]);
        }
}
