/* From the matrix to rows of points, metric by metric. */
#include "analysis/trend/stages.h"
#include "base/select.h"
#include "stats/margin.h"
#include "stats/shared_noise.h"

/* That noise alone fails a workload, were it normal. */
#define FALSE_ALARM_CHANCE 0.01
/* Levels and noise come from medians, which get this share of what means would from the same runs. */
#define EFFICIENCY 0.64

typedef KG_VEC(const kg_matrix_row *) sources;

static const kg_binding *binding_of(const kg_trend_study *s, const kg_matrix_row *row) {
    return &s->bindings->rows.items[row - s->matrix->rows.items];
}

static double waived_percent(const kg_trend_study *s, const kg_matrix_row *row) {
    return kg_waived_in_trend(&s->bindings->waivers, row);
}

/* What the rows' waivers let their total add. */
static double waived_in_all(const kg_trend_study *s) {
    double waived = 0, whole = 0;
    KG_EACH (row, s->matrix->rows) {
        double weight = !row->is_work           ? 0
                        : row->metric->of_suite ? 1
                                                : row->values[s->matrix->runs.count - 1];
        waived += weight * waived_percent(s, row);
        whole += weight;
    }
    return whole > 0 ? waived / whole : 0;
}

static bool is_exact(const kg_metric *metric) {
    return metric->varies == KG_VARIES_NEVER;
}

/* The matrix has 0 for what a run lacks, and an exact figure can really be 0. */
static bool has_value(const kg_trend_study *s, const kg_matrix_row *row, size_t at) {
    const kg_run *run = &s->matrix->runs.items[at];
    if (row->values[at] > 0 || !is_exact(row->metric))
        return row->values[at] > 0;
    if (row->pair && run->first_kernel[row->pair - s->matrix->pairs.items] == KG_NO_ID)
        return false;
    KG_EACH (metric, run->profile->catalog.metrics)
        if (kg_str_equal(metric->name, row->metric->name))
            return true;
    return false;
}

static double *new_values(const kg_trend_study *s) {
    return KG_ARENA_NEW(s->arena, double, s->workload->points.count);
}

/* Each point's median. */
static double *pool_runs(const kg_trend_study *s, const kg_matrix_row *row) {
    double *values = new_values(s), *known = KG_NEW(double, s->matrix->runs.count);
    for (size_t i = 0; i < s->workload->points.count; i++) {
        const kg_point *point = &s->workload->points.items[i];
        size_t count = 0;
        for (size_t at = point->first_run; at < point->first_run + point->runs; at++)
            if (has_value(s, row, at))
                known[count++] = row->values[at];
        values[i] = count ? kg_median(known, count) : NAN;
    }
    free(known);
    return values;
}

static kg_trend_row row_of(const kg_trend_study *s, const kg_matrix_row *from) {
    kg_trend_row row = {.name = kg_arena_copy(s->arena, from->pair ? from->pair->name : from->metric->name),
                        .subject = from->pair ? KG_ROW_OF_KERNEL : KG_ROW_OF_RUN,
                        .kind = from->pair ? from->pair->kind : KG_KIND_KERNEL,
                        .values = pool_runs(s, from),
                        .limit_percent = binding_of(s, from)->limit};
    kg_intern seen = {0};
    for (int side = KG_CANDIDATE; from->pair && side >= KG_BASELINE; side--)
        KG_EACH (member, from->pair->members[side])
            if (kg_intern_add(&seen, member->raw) == row.raw_names.count)
                KG_PUSH(row.raw_names, kg_arena_copy(s->arena, member->raw));
    kg_intern_free(&seen);
    return row;
}

/* The rows are each other's control group. */
static kg_status fit_rows(const kg_trend_study *s, kg_trend_row *rows, size_t count, bool exact,
                          kg_error *err) {
    size_t points = s->workload->points.count;
    if (exact) {
        for (kg_trend_row *row = rows; row < rows + count; row++)
            row->levels = kg_exact_levels(row->steadied = row->values, points);
        return KG_OK;
    }
    double *logs = KG_ARENA_NEW(s->arena, double, count *points);
    kg_levels *levels = KG_NEW(kg_levels, count);
    for (size_t i = 0; i < count * points; i++)
        logs[i] = log(rows[i / points].values[i % points]);
    kg_status status = kg_fit_together(logs, count, points, s->threads, levels, err);
    for (size_t i = 0; i < count * points; i++)
        logs[i] = exp(logs[i]);
    for (size_t i = 0; i < count; i++) {
        rows[i].steadied = logs + i * points;
        rows[i].levels = levels[i];
    }
    free(levels);
    return status;
}

/* A suite's is a geometric mean, in which a benchmark that a run lacks keeps its nearest value. */
static double *total_of(const kg_trend_study *s, const kg_trend_row *rows, bool steadied) {
    size_t points = s->workload->points.count;
    double *total = new_values(s), members = 0;
    for (size_t i = 0; i < s->matrix->pairs.count; i++) {
        const double *values = steadied ? rows[i].steadied : rows[i].values;
        if (!s->matrix->rows.items[i].is_work || !rows[i].levels.stretches.count)
            continue;
        if (s->matrix->metric->of_suite && kg_is_gone(&rows[i], points))
            continue;
        double nearest = values[rows[i].levels.stretches.items[0].from];
        members++;
        for (size_t at = 0; at < points; at++) {
            nearest = isnan(values[at]) ? nearest : values[at];
            total[at] += s->matrix->metric->of_suite ? log(nearest) : isnan(values[at]) ? 0 : values[at];
        }
    }
    for (size_t at = 0; at < points; at++)
        total[at] = s->matrix->metric->of_suite ? (members > 0 ? exp(total[at] / members) : NAN)
                    : total[at] > 0             ? total[at]
                                                : NAN;
    return total;
}

static void set_floors(kg_trend_study *s, const double *total) {
    const kg_limits *limits = &s->settings->limits;
    bool by_share = !isnan(limits->floor_percent) && !s->matrix->metric->of_suite;
    if (!by_share && (isnan(limits->floor_ns) || !kg_is_time(s->matrix->metric)))
        return;
    s->floors = new_values(s);
    for (size_t at = 0; at < s->workload->points.count; at++)
        s->floors[at] = by_share ? total[at] * limits->floor_percent / 100 : limits->floor_ns;
}

/* Each is fitted alone, since the rows that it is made of are no control for it. */
static kg_status add_wholes(kg_trend_study *s, kg_trend_metric *own, kg_error *err) {
    const kg_limits *limits = &s->settings->limits;
    kg_trend_row total = {s->matrix->metric->of_suite ? KG_STR("geometric mean") : KG_STR("total"),
                          .subject = KG_ROW_OF_TOTAL, .values = total_of(s, own->rows.items, true),
                          .limit_percent = limits->total};
    KG_PUSH(own->rows, total);
    KG_TRY(fit_rows(s, &KG_LAST(own->rows), 1, false, err));
    KG_LAST(own->rows).values = total_of(s, own->rows.items, false);
    set_floors(s, KG_LAST(own->rows).values);
    if (!s->matrix->step.values || !s->matrix->marked)
        return KG_OK;
    kg_matrix_row wall = {.metric = s->matrix->metric, .values = s->matrix->step.values};
    KG_PUSH(own->rows, (kg_trend_row){KG_STR("step time"), .subject = KG_ROW_OF_STEP,
                                      .values = pool_runs(s, &wall), .limit_percent = limits->step});
    return fit_rows(s, &KG_LAST(own->rows), 1, false, err);
}

static void find_moves(const kg_trend_study *s, kg_trend_metric *metric, const sources *from) {
    double chance = FALSE_ALARM_CHANCE / (double)KG_MAX(metric->rows.count, 1);
    double places = (double)(s->workload->points.count - s->workload->first_recent);
    double freedom = EFFICIENCY * (double)s->workload->points.count;
    double step_z = kg_student_bound(kg_normal_bound(chance / places), freedom) / sqrt(EFFICIENCY);
    double creep_z = kg_student_bound(kg_normal_bound(chance), freedom) / sqrt(EFFICIENCY);
    for (size_t i = 0; i < metric->rows.count; i++) {
        kg_trend_row *row = &metric->rows.items[i];
        kg_trend_bounds bounds = {metric->metric.better,
                                  isnan(row->limit_percent) ? NAN : s->settings->limits.creep,
                                  i < from->count ? waived_percent(s, from->items[i]) : waived_in_all(s),
                                  metric == s->workload->metrics.items ? s->floors : NULL,
                                  s->workload->first_recent,
                                  step_z,
                                  creep_z};
        /* A row that may step this far at once may also creep so far. */
        bounds.creep_percent =
            isnan(bounds.creep_percent) ? NAN : fmax(bounds.creep_percent, row->limit_percent);
        kg_find_moves(s->workload->points.items, s->workload->points.count, &bounds,
                      is_exact(&metric->metric), row);
    }
}

static kg_status add_metric(kg_trend_study *s, const kg_metric *described, kg_error *err) {
    KG_PUSH(s->workload->metrics, (kg_trend_metric){*described});
    kg_trend_metric *metric = &KG_LAST(s->workload->metrics);
    metric->metric.better = kg_metric_rule_for(s->settings, described).better;
    metric->metric.name = kg_arena_copy(s->arena, described->name);
    metric->metric.unit = kg_arena_copy(s->arena, described->unit);
    sources from = {0};
    KG_EACH (row, s->matrix->rows)
        if (row->metric == described) {
            KG_PUSH(from, row);
            KG_PUSH(metric->rows, row_of(s, row));
        }
    kg_status status = fit_rows(s, metric->rows.items, metric->rows.count, is_exact(described), err);
    if (!status && described == s->matrix->metric && !is_exact(described))
        status = add_wholes(s, metric, err);
    if (!status)
        find_moves(s, metric, &from);
    KG_FREE(from);
    return status;
}

kg_status kg_add_trend_rows(kg_trend_study *s, kg_error *err) {
    kg_intern seen = {0};
    kg_intern_add(&seen, KG_BYTES_OF(s->matrix->metric));
    kg_status status = add_metric(s, s->matrix->metric, err);
    KG_EACH (row, s->matrix->rows) {
        size_t known = seen.keys.count;
        if (!status && kg_intern_add(&seen, KG_BYTES_OF(row->metric)) == known)
            status = add_metric(s, row->metric, err);
    }
    kg_intern_free(&seen);
    return status;
}
