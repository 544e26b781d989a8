#include "analysis/check/weigh.h"

#include "stats/history.h"

#define MOST_STRAY_SHARE 0.03
#define MOST_SAMPLING_ERROR 0.1 /* a row that is measured worse than this controls nothing */
#define SUBSTANTIAL 0.05        /* of the total */
#define STAYED_BEHIND (1.0 / 3) /* of the others' shift */

/* The rows of one metric, which share a machine. */
typedef struct {
    const kg_check_table *table;
    const kg_metric *metric;
    kg_observed *observed;    /* by row of the matrix */
    const kg_estimate *plain; /* likewise */
    double floor, total;
    kg_host_load load;
} metric_rows;

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declarator */
#define EACH_ROW(index, of)                                                 \
    for (size_t index = 0; index < (of)->table->matrix.rows.count; index++) \
        if ((of)->table->matrix.rows.items[index].metric == (of)->metric)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A run that lacks a benchmark did not run it in no time. */
static void fill_absent_runs(double *values, size_t count) {
    double sum = 0, present = 0;
    for (size_t at = 0; at < count; at++) {
        sum += values[at];
        present += values[at] > 0;
    }
    for (size_t at = 0; at < count && present > 0; at++)
        values[at] = values[at] > 0 ? values[at] : sum / present;
}

static const double *costs_of(const kg_check_table *table, const kg_matrix_row *row, kg_arena *arena) {
    kg_columns columns = table->matrix.columns;
    bool inverse = kg_binding_of(table, row)->better == KG_HIGHER_IS_BETTER;
    if (!inverse && !row->metric->of_suite)
        return row->values;
    double *costs = KG_ARENA_NEW(arena, double, kg_column_count(columns));
    for (size_t at = 0; at < kg_column_count(columns); at++)
        costs[at] = inverse && row->values[at] > 0 ? 1 / row->values[at] : row->values[at];
    fill_absent_runs(costs + columns.history, columns.baseline);
    fill_absent_runs(costs + kg_candidate_start(columns), columns.candidate);
    return costs;
}

/* Benchmarks are not parts of one program, so none of them is too small a share to matter. Every sampled
 * recording has stray samples in the system's code, so a handful more is under the floor. */
static double find_floor(const kg_check_table *table, double total) {
    const kg_limits *limits = &table->settings->limits;
    const kg_matrix *matrix = &table->matrix;
    double floor =
        isnan(limits->floor_percent) || matrix->metric->of_suite ? 0 : limits->floor_percent / 100 * total;
    if (!isnan(limits->floor_ns) && kg_is_time(matrix->metric) && !(limits->floor_percent > 0))
        floor = limits->floor_ns;
    double samples = 0;
    KG_EACH (row, matrix->rows)
        samples += row->is_work ? (double)row->sums[KG_BASELINE].calls : 0;
    if (!kg_counts_samples(matrix->metric) || !table->settings->noise || samples == 0)
        return floor;
    return fmax(floor, total * fmin(KG_STRAY_SAMPLES * sqrt((double)matrix->columns.baseline) / samples,
                                    MOST_STRAY_SHARE));
}

static bool has_same_calls(const kg_matrix_row *row) {
    return kg_counts_samples(row->metric) || kg_same_calls(row->calls[KG_BASELINE], row->calls[KG_CANDIDATE]);
}

static bool can_control(const metric_rows *of, size_t index) {
    const kg_matrix *matrix = &of->table->matrix;
    const kg_matrix_row *row = &matrix->rows.items[index];
    bool counts =
        row->metric == matrix->metric ? row->is_work : row->pair && !kg_binding_of(of->table, row)->ignored;
    if (!counts || row->impossible || row->pair->match > KG_MATCH_RENAMED ||
        of->plain[index].before <= of->floor || !has_same_calls(row))
        return false;
    KG_EACH_COMPARED (at, matrix)
        if (of->observed[index].values[at] <= 0)
            return false;
    if (kg_counts_samples(row->metric))
        return of->observed[index].sampling < MOST_SAMPLING_ERROR;
    return !kg_times_launches(row->metric) ||
           (double)matrix->tick_ns < MOST_SAMPLING_ERROR * row->scatter.duration;
}

typedef struct {
    double time;
    const kg_observed *row;
} control;

static int hottest_first(const void *left, const void *right) {
    const control *a = left, *b = right;
    return a->time != b->time ? KG_ORDER(b->time, a->time) : KG_ORDER(a->row, b->row);
}

/* A shift is the code's when something substantial stayed behind, or changed its launches. */
static bool is_same_work(const metric_rows *of, double shift) {
    EACH_ROW (index, of) {
        const kg_matrix_row *row = &of->table->matrix.rows.items[index];
        const kg_estimate *plain = &of->plain[index];
        if (row->metric->of_suite || !row->is_work ||
            fmax(plain->before, plain->after) < SUBSTANTIAL * of->total)
            continue;
        if (isnan(plain->change) || plain->change / shift < STAYED_BEHIND || !row->same_launches ||
            !has_same_calls(row))
            return false;
    }
    return true;
}

static kg_code_state code_state(const metric_rows *of, size_t index) {
    return kg_code_of(of->table, &of->table->matrix.rows.items[index])->state;
}

/* The same instructions, launched the same way: only the machine is left to have changed. */
static bool is_untouched(const metric_rows *of, size_t index) {
    return code_state(of, index) == KG_CODE_SAME && of->table->matrix.rows.items[index].same_launches;
}

static kg_machine find_machine(const metric_rows *of, bool *by_untouched) {
    KG_VEC(control) found = {0};
    size_t untouched = 0, rebuilt = 0;
    for (size_t index = 0; of->table->code && index < of->table->matrix.pairs.count; index++)
        if (of->metric == of->table->matrix.metric && can_control(of, index)) {
            untouched += is_untouched(of, index);
            rebuilt += code_state(of, index) == KG_CODE_CHANGED;
        }
    *by_untouched = untouched >= KG_LEAST_CONTROLS;
    EACH_ROW (index, of)
        if (can_control(of, index) && (!*by_untouched || is_untouched(of, index)))
            KG_PUSH(found, (control){of->plain[index].before, &of->observed[index]});
    KG_SORT(found, hottest_first);
    const kg_observed *controls[KG_MOST_CONTROLS];
    size_t count = KG_MIN(found.count, KG_MOST_CONTROLS);
    for (size_t i = 0; i < count; i++)
        controls[i] = found.items[i].row;
    bool mostly_rebuilt = !*by_untouched && 2 * rebuilt > found.count;
    KG_FREE(found);
    kg_machine machine =
        kg_machine_of(controls, count, of->table->matrix.columns, of->table->comparison->in_turns);
    double drift = of->table->settings->limits.drift;
    double reach = isnan(drift) ? 0 : log1p(drift / 100);
    kg_explain_shift(&machine, reach, !mostly_rebuilt && is_same_work(of, machine.shift));
    if (*by_untouched && machine.together && !machine.in_turns && machine.cause != KG_SHIFT_USUAL &&
        reach > 0)
        machine.cause = fabs(machine.shift) <= reach ? KG_SHIFT_USUAL : KG_SHIFT_DRIFT;
    return machine;
}

/* The rows that noise could carry past both limit and floor. The others cannot use a part of the chance of a
 * false alarm. */
static size_t count_contenders(const metric_rows *of, const kg_machine *machine) {
    const kg_binding *bindings = of->table->bindings.rows.items;
    size_t large = 0, contenders = 0;
    EACH_ROW (index, of)
        large += kg_is_gated(&bindings[index]) && of->plain[index].before > of->floor;
    kg_bounds strictest = kg_bounds_for(machine->columns, large, of->table->comparison->looks);
    EACH_ROW (index, of) {
        double before = of->plain[index].before;
        if (kg_is_gated(&bindings[index]) && before > of->floor)
            contenders += expm1(kg_estimate_row(&of->observed[index], machine, strictest).margin) >
                          fmax(bindings[index].limit / 100, of->floor / before);
    }
    return contenders;
}

/* A suite's rows are unrelated, so each weighs the same. A row that an older run lacks counts as it is now.
 */
static double total_in_run(const metric_rows *of, size_t at) {
    double sum = 0, rows = 0;
    EACH_ROW (index, of) {
        double value = of->observed[index].values[at], before = of->plain[index].before;
        if (!of->table->matrix.rows.items[index].is_work ||
            (of->metric->of_suite && isnan(of->plain[index].change)))
            continue;
        sum += of->metric->of_suite ? log(value > 0 ? value : before) : value;
        rows++;
    }
    return of->metric->of_suite && rows > 0 ? exp(sum / rows) : sum;
}

/* With a control group the rows' own noise averages out. A few rows may all have moved for one reason. */
static kg_observed observe_total(const metric_rows *of, const kg_machine *machine, const double *totals) {
    kg_observed total = {totals, .apart = true};
    double own = 0, own_squares = 0, whole = 0;
    EACH_ROW (index, of) {
        const kg_observed *row = &of->observed[index];
        double weight = of->metric->of_suite ? 1 : of->plain[index].before;
        if (!of->table->matrix.rows.items[index].is_work)
            continue;
        double part = weight * kg_own_prior(row, machine) / machine->scaling;
        whole += weight;
        own += part;
        own_squares += part * part;
        total.prior.machine += weight * row->prior.machine;
        total.resolution += weight * row->resolution;
    }
    if (whole <= 0)
        return total;
    bool averages =
        machine->count >= KG_LEAST_CONTROLS && !kg_is_host_time(of->metric) && !kg_is_sampled(of->metric);
    total.prior = (kg_prior){total.prior.machine / whole, (averages ? sqrt(own_squares) : own) / whole};
    total.resolution /= whole;
    return total;
}

/* Where history moved the rows' levels, the total's level follows, so that the rows still add up. */
static void level_total(const metric_rows *of, kg_weighing *weighing) {
    double sum = 0, rows = 0;
    if (of->table->matrix.columns.history < KG_LEAST_HISTORY || isnan(weighing->total.change))
        return;
    EACH_ROW (index, of) {
        const kg_estimate *row = &weighing->rows[index];
        if (!of->table->matrix.rows.items[index].is_work || (of->metric->of_suite && isnan(row->change)))
            continue;
        sum += of->metric->of_suite ? log(row->before) : row->before;
        rows++;
    }
    weighing->total.before = of->metric->of_suite ? exp(sum / rows) : sum;
    weighing->total.change = log(weighing->total.after / weighing->total.before);
}

/* Each slice is one more chance of a false alarm. A part of the total has fewer rows to average over. */
static void weigh_slices(const metric_rows *of, const kg_machine *machine, const kg_observed *total,
                         kg_weighing *weighing) {
    const kg_check_table *table = of->table;
    kg_bounds bounds = kg_bounds_for(
        machine->columns, weighing->method.contenders + table->matrix.slice_count, table->comparison->looks);
    for (size_t index = 0; index < table->matrix.slices.count; index++) {
        const kg_slice *slice = &table->matrix.slices.items[index];
        kg_observed seen = *total;
        if (slice->whole != KG_ALL_WORK)
            seen =
                kg_observe_row(table, &slice->row, &table->bindings.rows.items[slice->whole].rule, of->load);
        else if (weighing->slices[index].before > 0)
            seen.prior.own *= sqrt(fmax(of->total / weighing->slices[index].before, 1));
        seen.values = slice->row.values;
        weighing->slices[index] = kg_estimate_row(&seen, machine, bounds);
    }
}

static void weigh_sums(const metric_rows *of, const kg_machine *machine, kg_bounds rows,
                       kg_weighing *weighing) {
    const kg_check_table *table = of->table;
    for (size_t index = 0; index < table->matrix.parts.count; index++) {
        const kg_unchanged_part *part = &table->matrix.parts.items[index];
        kg_observed seen =
            kg_observe_row(table, &part->row, &table->bindings.rows.items[part->whole].rule, of->load);
        weighing->parts[index] = kg_estimate_row(&seen, machine, rows);
    }
    kg_bounds alone = kg_bounds_for(machine->columns, 1, table->comparison->looks);
    kg_observed total = observe_total(of, machine, weighing->totals), step = kg_observe_step(table, of->load);
    /* A host's step is its operators' time, and no steadier. */
    if (kg_is_host_time(of->metric))
        step.prior.own = fmax(step.prior.own, total.prior.own);
    weighing->total = kg_estimate_row(&total, machine, alone);
    weighing->total.unusual_baseline |= machine->unusual_baseline;
    weighing->step = kg_estimate_row(&step, machine, alone);
    level_total(of, weighing);
    weigh_slices(of, machine, &total, weighing);
    weighing->cause = machine->cause;
    weighing->method.levelled =
        machine->columns.baseline == 1 && machine->columns.history >= KG_LEAST_HISTORY;
    weighing->method.controls = machine->count;
    weighing->method.has_controls = machine->count >= KG_LEAST_CONTROLS;
    weighing->method.shift_percent = 100 * expm1(machine->shift);
    weighing->method.shift_is_drift = machine->cause == KG_SHIFT_DRIFT;
    weighing->method.shift_is_removed = machine->cause == KG_SHIFT_USUAL && !machine->in_turns;
}

/* The host paces a copy from memory that is not pinned, and the same copies take half as long again in one
 * run as in the next. Unless that stands clear of the noise, it says nothing about the change. */
static bool is_paced_by_host(const kg_matrix_row *row) {
    if (!row->pair || row->pair->kind != KG_KIND_COPY || row->pair->match != KG_MATCH_EXACT)
        return false;
    kg_direction direction = kg_copy_direction(row->pair->name);
    return (direction == KG_COPY_TO_DEVICE || direction == KG_COPY_TO_HOST) &&
           !kg_str_has(row->pair->name, "Pinned") && row->same_launches && has_same_calls(row);
}

static void weigh_metric(const metric_rows *of, kg_weighing *weighing) {
    bool by_untouched;
    kg_machine machine = find_machine(of, &by_untouched);
    weighing->method.controls_same_code |= by_untouched;
    size_t contenders = count_contenders(of, &machine);
    kg_bounds bounds = kg_bounds_for(machine.columns, contenders, of->table->comparison->looks);
    EACH_ROW (index, of) {
        weighing->rows[index] = kg_estimate_row(&of->observed[index], &machine, bounds);
        if (is_paced_by_host(&of->table->matrix.rows.items[index]))
            weighing->rows[index].usual = weighing->rows[index].margin;
    }
    weighing->method.contenders += contenders;
    if (of->metric == of->table->matrix.metric)
        weigh_sums(of, &machine, bounds, weighing);
    kg_machine_free(&machine);
}

static void weigh_metrics(metric_rows main, kg_weighing *weighing) {
    kg_intern weighed = {0};
    KG_EACH (row, main.table->matrix.rows) {
        size_t known = weighed.keys.count;
        uintptr_t key = (uintptr_t)row->metric;
        if (kg_intern_add(&weighed, KG_BYTES_OF(key)) < known || row->metric->varies == KG_VARIES_NEVER ||
            kg_binding_of(main.table, row)->unasked)
            continue;
        metric_rows of = {main.table, row->metric, main.observed, main.plain};
        weigh_metric(row->metric == main.metric ? &main : &of, weighing);
    }
    kg_intern_free(&weighed);
}

void kg_weigh(const kg_check_table *table, kg_weighing *weighing) {
    const kg_matrix *matrix = &table->matrix;
    *weighing = (kg_weighing){0};
    kg_arena *arena = &weighing->arena;
    kg_estimate *plain = KG_ARENA_NEW(arena, kg_estimate, matrix->rows.count);
    metric_rows main = {table, matrix->metric, KG_ARENA_NEW(arena, kg_observed, matrix->rows.count), plain};
    KG_EACH (row, matrix->rows)
        main.total += row->is_work ? kg_side_mean(matrix, row, KG_BASELINE) : 0;
    main.load = kg_host_load_of(matrix);
    weighing->floor = main.floor = find_floor(table, main.total);
    weighing->rows = KG_ARENA_NEW(arena, kg_estimate, matrix->rows.count);
    for (size_t index = 0; index < matrix->rows.count; index++) {
        const kg_matrix_row *row = &matrix->rows.items[index];
        main.observed[index] = kg_observe_row(table, row, &kg_binding_of(table, row)->rule, main.load);
        main.observed[index].values = costs_of(table, row, arena);
        weighing->rows[index] = plain[index] =
            kg_plain_estimate(main.observed[index].values, matrix->columns);
    }
    weighing->parts = KG_ARENA_NEW(arena, kg_estimate, matrix->parts.count);
    for (size_t index = 0; index < matrix->parts.count; index++)
        weighing->parts[index] = kg_plain_estimate(matrix->parts.items[index].row.values, matrix->columns);
    weighing->slices = KG_ARENA_NEW(arena, kg_estimate, matrix->slices.count);
    for (size_t index = 0; index < matrix->slices.count; index++)
        weighing->slices[index] = kg_plain_estimate(matrix->slices.items[index].row.values, matrix->columns);
    weighing->totals = KG_ARENA_NEW(arena, double, matrix->runs.count);
    for (size_t at = 0; at < matrix->runs.count; at++)
        weighing->totals[at] = total_in_run(&main, at);
    weighing->total = kg_plain_estimate(weighing->totals, matrix->columns);
    weighing->step = kg_plain_estimate(matrix->step.values, matrix->columns);
    if (!table->settings->noise || matrix->metric->relative)
        return;
    weigh_metrics(main, weighing);
    kg_compare_like_runs(table, weighing);
}

void kg_weighing_free(kg_weighing *weighing) {
    kg_arena_free(&weighing->arena);
}
