#include "readers/tabular/summaries.h"

#include <math.h>

#include "readers/tabular/values.h"

#define NEGLIGIBLE_PERCENT 1.0

static void add_share(kg_tabular *table, double time) {
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const kg_titled_column *column = &table->columns.items[i];
        if (!kg_str_is(column->unit, "%") && !kg_str_has(column->title, "%") &&
            !kg_str_is(column->key, "percentage") && !kg_str_is(column->key, "pct"))
            continue;
        double share = 100; /* an unreadable one may be of any size */
        kg_str cell = kg_cell(&table->cells, i);
        kg_str_take_suffix(&cell, "%");
        kg_table_number(table, cell, &share);
        table->shares.percent += share;
        table->shares.time += time;
        /* Some versions of nsys drop the fraction, and still print ".0". */
        if (share > 0)
            table->shares.least_whole =
                fmax(table->shares.least_whole, 100 * time / (share + (share == floor(share) ? 1 : 0.1)));
        return;
    }
}

/* The rounding of many small rows can take much from the sum, so their times have to show the gap too. */
void kg_close_shares(kg_tabular *table) {
    struct kg_shares shares = table->shares;
    table->shares = (struct kg_shares){0};
    if (shares.least_whole <= 0)
        return;
    double missing = fmin(100 - shares.percent, 100 - 100 * shares.time / shares.least_whole);
    if (missing > NEGLIGIBLE_PERCENT) {
        kg_ledger lacking = {
            .losses[KG_LOST_ROWS] = {(uint64_t)llround(fmin(100 - shares.percent, 100)), 100}};
        kg_ledger_keep_worst(&table->to->ledger, &lacking);
    }
}

kg_status kg_read_summary(kg_tabular *table, kg_str unit, kg_held_summary *row, kg_error *err) {
    *row = (kg_held_summary){.kind = KG_KIND_KERNEL, .view = table->header_count};
    kg_summary *summary = &row->summary;
    KG_TRY(kg_table_name(table, KG_SUM_NAME, &row->name, err));
    KG_TRY(kg_table_count(table, KG_SUM_CALLS, &summary->calls, err));
    KG_TRY(kg_table_duration(table, KG_SUM_TOTAL, unit, &summary->total, err));
    if (summary->total < 0)
        return kg_table_fail(table, err, "record the run again; the profiler's clock went wrong",
                             "a total time is negative");
    summary->median = kg_table_statistic(table, KG_SUM_MEDIAN, unit);
    summary->least = kg_table_statistic(table, KG_SUM_LEAST, unit);
    summary->most = kg_table_statistic(table, KG_SUM_MOST, unit);
    summary->deviation = kg_table_statistic(table, KG_SUM_DEVIATION, unit);
    add_share(table, (double)summary->total);
    return KG_OK;
}

void kg_hold_summary(kg_tabular *table, const kg_held_summary *row) {
    KG_PUSH(table->held, *row);
    KG_LAST(table->held).name = kg_trace_keep(table->to, row->name);
}

/* A later table is another view of the same work if its times add up alike. Else it is another run's. */
static void add_kind(kg_tabular *table, kg_kind kind) {
    const kg_held_summary *first = NULL, *latest = NULL;
    double time = 0, other_time = 0;
    uint64_t rows = 0, other_rows = 0, unread = 0;
    for (size_t i = 0; i <= table->held.count; i++) {
        kg_held_summary *row = i < table->held.count ? &table->held.items[i] : NULL;
        if (row && row->kind != kind)
            continue;
        if (other_rows && (!row || row->view != latest->view)) {
            unread += fabs(other_time - time) > NEGLIGIBLE_PERCENT / 100 * time ? other_rows : 0;
            other_time = 0, other_rows = 0;
        }
        if (!row)
            break;
        first = first ? first : row, latest = row, rows++;
        if (row->view != first->view) {
            other_time += (double)row->summary.total, other_rows++;
            continue;
        }
        time += (double)row->summary.total;
        row->summary.kernel = kg_trace_kernel(table->to, kind, row->name);
        kg_trace_add_summary(table->to, &row->summary);
    }
    if (kind == KG_KIND_KERNEL)
        kg_ledger_record(&table->to->ledger, KG_LOST_TABLES, unread, rows);
}

void kg_add_held_summaries(kg_tabular *table) {
    for (kg_kind kind = 0; kind < KG_KIND_COUNT; kind++)
        if (!kg_catalog_has(&table->to->catalog, kind))
            add_kind(table, kind);
}
