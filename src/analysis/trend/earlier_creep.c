#include "analysis/trend/earlier_creep.h"

#include "analysis/trend/stages.h"

/* The baseline's runs are one job, whatever their files are called. */
static void find_points(const kg_matrix *matrix, kg_trend_workload *past, kg_arena *arena) {
    kg_runs runs = {0};
    for (size_t at = 0; at <= matrix->columns.history; at++)
        KG_PUSH(runs.profiles, (kg_profile *)matrix->runs.items[at].profile);
    kg_find_points(&runs, past, arena);
    KG_LAST(past->points).runs += matrix->columns.baseline - 1;
    KG_FREE(runs.profiles);
}

static int largest_first(const void *left, const void *right) {
    const kg_earlier_creep *a = left, *b = right;
    int order = KG_ORDER(fabs(b->change_percent), fabs(a->change_percent));
    order = order ? order : kg_str_compare(a->name, b->name);
    return order ? order : kg_str_compare(a->metric, b->metric);
}

static void add_creep(const kg_trend_workload *past, const kg_trend_metric *metric, const kg_trend_row *row,
                      kg_workload *workload, kg_arena *arena) {
    const kg_move *latest = NULL;
    KG_EACH (move, row->moves)
        latest = move->is_creep && move->standing == KG_MOVE_FAILS ? move : latest;
    if (!latest)
        return;
    const kg_point *start = &past->points.items[latest->from];
    KG_PUSH(workload->creep,
            (kg_earlier_creep){kg_arena_copy(arena, row->name), kg_arena_copy(arena, metric->metric.name),
                               latest->change_percent, kg_arena_copy(arena, start->commit), start->date,
                               past->points.count - 1 - latest->from});
}

void kg_find_earlier_creep(const kg_check_table *table, kg_workload *workload, kg_arena *arena) {
    if (table->matrix.columns.history < KG_LASTING_RUNS || isnan(table->settings->limits.creep))
        return;
    kg_trend trend = {0};
    KG_PUSH(trend.workloads, (kg_trend_workload){0});
    kg_trend_workload *past = trend.workloads.items;
    find_points(&table->matrix, past, &trend.arena);
    kg_trend_study study = {&table->matrix, &table->bindings, table->settings, 1, past, &trend.arena};
    kg_error err;
    if (kg_add_trend_rows(&study, &err))
        kg_out_of_memory(); /* nothing else can stop it */
    KG_EACH (metric, past->metrics)
        KG_EACH (row, metric->rows)
            add_creep(past, metric, row, workload, arena);
    KG_SORT(workload->creep, largest_first);
    kg_trend_free(&trend);
}
