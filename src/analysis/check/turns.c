/* What runs that were taken in turns allow beyond their means. */
#include "analysis/check/weigh.h"
#include "stats/overlap.h"

/* Where the means are precise enough, or show a change by themselves, they stand. */
static bool find_interval(const kg_matrix *matrix, const double *values, double limit,
                          const kg_estimate *estimate, kg_interval *interval) {
    *interval = (kg_interval){estimate->change - estimate->margin, estimate->change + estimate->margin};
    if (!(expm1(estimate->margin) > limit / 100 && fabs(estimate->change) <= estimate->margin))
        return false;
    size_t rounds = matrix->columns.baseline;
    double *logs = KG_NEW(double, 2 * rounds);
    bool in_every_run = true;
    for (size_t at = 0; at < 2 * rounds; at++) {
        in_every_run &= values[matrix->columns.history + at] > 0;
        logs[at] = log(values[matrix->columns.history + at]);
    }
    kg_interval narrower;
    bool found = in_every_run && kg_overlap_interval((kg_turns){logs, logs + rounds, rounds}, estimate->z,
                                                     *interval, &narrower);
    free(logs);
    if (found)
        *interval = narrower;
    return found;
}

static void set_margin(kg_estimate *estimate, double reach) {
    estimate->parts = (kg_margin_parts){.runs = reach,
                                        .resolution = estimate->parts.resolution,
                                        .deviation = NAN,
                                        .prior = NAN,
                                        .repeats = NAN,
                                        .history = NAN,
                                        .bound = NAN,
                                        .weight = NAN};
    estimate->margin = kg_margin_of(&estimate->parts);
}

static bool narrow_row(const kg_matrix *matrix, const kg_matrix_row *row, double limit, double floor,
                       kg_estimate *estimate) {
    kg_interval interval;
    if (row->impossible || estimate->before <= floor ||
        !find_interval(matrix, row->values, limit, estimate, &interval))
        return false;
    estimate->change = (interval.low + interval.high) / 2;
    estimate->after = estimate->before * exp(estimate->change);
    set_margin(estimate, interval.high - estimate->change);
    return true;
}

/* The total stays the sum of its rows, so its margin has to reach both ends of its interval from there. */
static void narrow_total(const kg_check_table *table, kg_weighing *weighing, double moved) {
    kg_estimate *total = &weighing->total;
    kg_interval interval;
    if (!find_interval(&table->matrix, weighing->totals, table->settings->limits.total, total, &interval) &&
        moved == 0)
        return;
    total->after += moved;
    total->change = log(total->after / total->before);
    set_margin(total, fmax(total->change - interval.low, interval.high - total->change));
}

void kg_compare_like_runs(const kg_check_table *table, kg_weighing *weighing) {
    const kg_matrix *matrix = &table->matrix;
    const kg_binding *bindings = table->bindings.rows.items;
    if (!table->comparison->in_turns || matrix->columns.baseline != matrix->columns.candidate)
        return;
    double moved = 0;
    for (size_t index = 0; index < matrix->pairs.count; index++) {
        const kg_matrix_row *row = &matrix->rows.items[index];
        double by_means = weighing->rows[index].after;
        if (bindings[index].better == KG_LOWER_IS_BETTER)
            weighing->method.overlapped +=
                narrow_row(matrix, row, bindings[index].limit, weighing->floor, &weighing->rows[index]);
        moved += row->is_work && !row->metric->of_suite ? weighing->rows[index].after - by_means : 0;
    }
    for (size_t index = 0; index < matrix->parts.count; index++) {
        const kg_unchanged_part *part = &matrix->parts.items[index];
        narrow_row(matrix, &part->row, bindings[part->whole].limit, weighing->floor, &weighing->parts[index]);
    }
    narrow_row(matrix, &matrix->step, table->settings->limits.step, 0, &weighing->step);
    narrow_total(table, weighing, moved);
}
