/* A busy machine stretches a benchmark's wall time, and leaves its processor time and its instructions alone.
 * So does code that waits, which is why such a row is left open, and not passed. */
#include "analysis/benchmarks.h"
#include "analysis/check/suite.h"

/* With this many runs a side, the wait has recurred, and is the program's. */
#define RUNS_THAT_SETTLE 3

static bool fails_by_change(const kg_row *row) {
    return row->verdict == KG_FAIL &&
           (row->why.reason == KG_REASON_OVER_LIMIT || row->why.reason == KG_REASON_PAST_DRIFT);
}

/* The witness must have moved by less than half as much, and by too little to fail in the row's place. */
static kg_why steady_witness(const kg_workload *workload, const kg_metrics *metrics, const kg_row *row) {
    const kg_strs *names[] = {&row->sides[KG_BASELINE].names, &row->sides[KG_CANDIDATE].names};
    if (!kg_is_time(&row->metric) || names[KG_BASELINE]->count != 1 || names[KG_CANDIDATE]->count != 1)
        return (kg_why){0};
    double change = log1p(row->change_percent / 100), margin = change - log1p(row->low_percent / 100);
    /* What history and the machine did to the row's change holds for the witness too. */
    double adjusted =
        change -
        log(kg_benchmark_mean(workload->runs[KG_CANDIDATE], names[KG_CANDIDATE]->items[0], &row->metric)
                .mean /
            kg_benchmark_mean(workload->runs[KG_BASELINE], names[KG_BASELINE]->items[0], &row->metric).mean);
    KG_EACH (metric, *metrics) {
        kg_figure before =
            kg_benchmark_mean(workload->runs[KG_BASELINE], names[KG_BASELINE]->items[0], *metric);
        kg_figure after =
            kg_benchmark_mean(workload->runs[KG_CANDIDATE], names[KG_CANDIDATE]->items[0], *metric);
        if (!before.witness || before.mean <= 0 || after.mean <= 0 || kg_same_metric(*metric, &row->metric))
            continue;
        double moved = log(after.mean / before.mean) + (isfinite(adjusted) ? adjusted : 0);
        if (fabs(moved) < change / 2 && fabs(moved) <= fmax(log1p(row->limit_percent / 100), margin))
            return (kg_why){KG_REASON_STEADY_WITNESS, 100 * expm1(moved), .subject = (*metric)->name};
    }
    return (kg_why){0};
}

static void leave_open(kg_row *row, kg_why why) {
    row->verdict = KG_INCONCLUSIVE;
    row->why = why;
    row->runs_needed = RUNS_THAT_SETTLE;
    row->waiver_percent = NAN;
}

void kg_hear_witnesses(const kg_check_table *table, kg_workload *workload) {
    const kg_columns *columns = &table->matrix.columns;
    if (!table->matrix.metric->of_suite || !table->settings->noise ||
        KG_MIN(columns->baseline, columns->candidate) >= RUNS_THAT_SETTLE)
        return;
    kg_metrics metrics = {0};
    kg_list_metrics(workload->runs[KG_BASELINE], &metrics);
    kg_why of_total = {0};
    double unsupported = 0,
           rows = 0; /* the part of the total's logarithm that the witnesses do not bear out */
    KG_EACH (row, workload->rows) {
        bool matters = fails_by_change(row) || (row->in_total && fails_by_change(&workload->total));
        kg_why why =
            matters && row->change_percent > 0 ? steady_witness(workload, &metrics, row) : (kg_why){0};
        rows += row->in_total;
        if (why.reason && row->in_total) {
            unsupported += log1p(row->change_percent / 100) - log1p(why.figure / 100);
            of_total = (kg_why){why.reason, NAN, .subject = why.subject};
        }
        if (why.reason && fails_by_change(row))
            leave_open(row, why);
    }
    KG_FREE(metrics);
    kg_row *total = &workload->total;
    double rest = log1p(total->change_percent / 100) - unsupported / fmax(rows, 1);
    double margin = log1p(total->change_percent / 100) - log1p(total->low_percent / 100);
    if (of_total.reason && fails_by_change(total) && rest <= fmax(log1p(total->limit_percent / 100), margin))
        leave_open(total, of_total);
}
