#include "readers/tabular/summaries.h"

#include <math.h>

#include "readers/tabular/values.h"

static void add_share(kg_tabular *table) {
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const kg_titled_column *column = &table->columns.items[i];
        if (!kg_str_is(column->unit, "%") && !kg_str_has(column->title, "%") &&
            !kg_str_is(column->key, "percentage") && !kg_str_is(column->key, "pct"))
            continue;
        double share = 100; /* an unreadable one may be of any size */
        kg_table_number(table, kg_cell(&table->cells, i), &share);
        table->shares += share;
        /* Some versions of nsys drop the fraction, and still print ".0". */
        table->share_slack += share == floor(share) ? 1 : 0.1;
        return;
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
    add_share(table);
    return KG_OK;
}

void kg_hold_summary(kg_tabular *table, const kg_held_summary *row) {
    KG_PUSH(table->held, *row);
    KG_LAST(table->held).name = kg_trace_keep(table->to, row->name);
}

static void add_kind(kg_tabular *table, kg_kind kind) {
    const kg_held_summary *first = NULL;
    bool several = false;
    KG_EACH (row, table->held) {
        if (row->kind != kind)
            continue;
        first = first ? first : row;
        several |= row->view != first->view;
        if (row->view == first->view) {
            row->summary.kernel = kg_trace_kernel(table->to, kind, row->name);
            kg_trace_add_summary(table->to, &row->summary);
        }
    }
    if (several && kind == KG_KIND_KERNEL)
        kg_notes_add(&table->to->notes, "several-tables",
                     "%s: several tables sum up kernels, and only the first was read; give each run a file",
                     kg_source_name(table->in));
}

void kg_add_held_summaries(kg_tabular *table) {
    for (kg_kind kind = 0; kind < KG_KIND_COUNT; kind++)
        if (!kg_catalog_has(&table->to->catalog, kind))
            add_kind(table, kind);
}
