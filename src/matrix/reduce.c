/* From a row's readings in all runs to one comparable value for each. */
#include "base/select.h"
#include "matrix/stages.h"

/* Of a row's time. Stalls of this size in every run are the program's own, however they differ. */
#define LEAST_OWN_STALLS 0.2

/* How a row's work is read, decided once for all runs. */
typedef struct {
    bool regular;    /* it runs in most steps */
    bool once;       /* its work outside that does not grow with the capture */
    bool keeps_cold; /* only some runs have a cold launch, and their shapes differ, so it may be another shape
                      */
    bool keeps_strays, only_early;
} treatment;

static double log_ratio(double above, double below) {
    return above > 0 && below > 0 ? log(above / below) : 0;
}

static double occasional_calls(const kg_reading *reading, bool regular) {
    return reading->loose.calls + (regular ? 0 : reading->steady.calls);
}

static bool is_cold_by_shape(const kg_matrix *matrix, const kg_reading *readings) {
    const kg_reading *reference = &readings[matrix->columns.history];
    KG_EACH_COMPARED (at, matrix)
        if (readings[at].shapes != reference->shapes &&
            !readings[at].cold_launches != !reference->cold_launches)
            return true;
    return false;
}

static treatment choose_treatment(const kg_matrix *matrix, kg_reduction how, const kg_reading *readings) {
    const kg_run *runs = matrix->runs.items;
    treatment way = {.keeps_cold = is_cold_by_shape(matrix, readings), .only_early = matrix->stepped};
    for (size_t at = matrix->columns.baseline ? matrix->columns.history : 0; at < matrix->runs.count; at++) {
        const kg_reading *reading = &readings[at];
        way.regular |= 2 * reading->steps_present > runs[at].last_step - runs[at].first_step + 1;
        way.only_early &= reading->steady.calls + reading->loose.calls == 0;
        /* What lies beside inferred steps is a cut-off step at either end, unless it is more than that. */
        way.keeps_strays |=
            !matrix->marked && reading->stray.calls * runs[at].judged_steps > 2 * reading->steady.calls;
    }
    way.keeps_strays |= !how.robust || (!matrix->marked && !matrix->lengths_differ);
    double off_if_once = 0, off_if_growing = 0;
    double reference_calls = occasional_calls(&readings[matrix->columns.history], way.regular);
    for (size_t at = matrix->columns.baseline ? matrix->columns.history : 0; at < matrix->runs.count; at++) {
        if (runs[at].lacks_steps)
            continue;
        double calls = log_ratio(occasional_calls(&readings[at], way.regular), reference_calls);
        off_if_once += fabs(calls);
        off_if_growing += fabs(calls - log(runs[at].all_steps / kg_reference_run(matrix)->all_steps));
    }
    way.once = off_if_once <= off_if_growing;
    return way;
}

/* A run's work for one value, and the part of its time that was stalls. */
typedef struct {
    kg_work work;
    double stalled;
} scaled_work;

static scaled_work scale_work(const kg_matrix *matrix, const treatment *way, const kg_reading *reading,
                              const kg_run *run) {
    const kg_run *reference = kg_reference_run(matrix), *occasional = way->once ? reference : run;
    double whole_run = matrix->scale / reference->all_steps, strays = way->keeps_strays ? whole_run : 0;
    if (run->lacks_steps)
        return (scaled_work){0};
    if (way->only_early)
        return (scaled_work){{reading->early.time * whole_run, reading->early.calls * whole_run}};
    double steady = matrix->scale / (way->regular ? run->judged_steps : occasional->judged_steps);
    double loose = matrix->scale / occasional->all_steps;
    double time = reading->steady.time * steady + reading->loose.time * loose;
    double scale = time > 0 ? time / (reading->steady.time + reading->loose.time) : 0;
    return (scaled_work){
        {time - (way->keeps_cold ? 0 : reading->cold) * scale + reading->stray.time * strays,
         reading->steady.calls * steady + reading->loose.calls * loose + reading->stray.calls * strays},
        reading->stalled * scale};
}

/* Benchmarks choose their own call counts, so each is judged by its mean. */
static scaled_work benchmark_work(const kg_run *run, size_t pair, scaled_work read) {
    kg_work means = {0, 0};
    KG_EACH_KERNEL(kernel, run, pair) {
        const kg_kernel *plain = &run->profile->catalog.kernels.items[kernel];
        means.time += ((double)plain->total + plain->fraction) / (double)KG_MAX(plain->calls, 1);
        means.calls++;
    }
    if (means.calls > 1 || read.work.calls <= 0)
        return (scaled_work){means};
    return (scaled_work){{read.work.time / read.work.calls, 1}, read.stalled / read.work.calls};
}

/* The stalled time that more than half of these runs have. One run shows no recurrence. */
static double usual_stall(const scaled_work *runs, size_t count) {
    if (count < 2)
        return 0;
    double *stalled = KG_NEW(double, count);
    for (size_t at = 0; at < count; at++)
        stalled[at] = runs[at].stalled;
    size_t lower_middle = (count - 1) / 2;
    double usual = kg_quantile(stalled, count, (double)lower_middle / (double)(count - 1));
    free(stalled);
    return usual;
}

/* What recurs is work: this much of each run's stalls counts. */
static double recurring_stall(const kg_matrix *matrix, const scaled_work *runs) {
    kg_columns columns = matrix->columns;
    bool dominant = columns.baseline > 0;
    KG_EACH_COMPARED (at, matrix)
        dominant &= runs[at].stalled > LEAST_OWN_STALLS * runs[at].work.time;
    if (dominant)
        return INFINITY;
    return fmax(usual_stall(runs, kg_candidate_start(columns)),
                usual_stall(runs + kg_candidate_start(columns), columns.candidate));
}

/* A change in the call count that the ends of the captures could explain. */
static double find_truncation(const kg_matrix *matrix, const treatment *way, const kg_matrix_row *row,
                              const kg_reading *readings) {
    double reach = 0;
    KG_EACH_COMPARED (at, matrix) {
        const kg_reading *reading = &readings[at];
        if (!way->regular && matrix->lengths_differ && reading->steps_present)
            reach = fmax(reach, 1 / (double)reading->steps_present);
        if (way->regular && way->keeps_strays && reading->stray.calls > 0)
            reach = fmax(reach, 2 / matrix->runs.items[at].judged_steps);
    }
    double calls = fabs(log_ratio(row->calls[KG_CANDIDATE], row->calls[KG_BASELINE]));
    return calls <= reach ? calls : 0;
}

static double find_quantisation(const kg_matrix *matrix, const kg_reading *readings) {
    double rounding = 0, time = 0;
    for (size_t at = matrix->columns.history; at < kg_candidate_start(matrix->columns); at++) {
        rounding += readings[at].rounding;
        time += readings[at].steady.time + readings[at].loose.time;
    }
    return time > 0 ? rounding / time : 0;
}

/* A series with no believable launch takes the row's usual launch, from whichever run has one. */
static void fill_impossible(const kg_matrix *matrix, kg_matrix_row *row, const kg_reading *readings) {
    double stand_in = 0;
    KG_EACH_COMPARED (at, matrix) {
        row->impossible |= readings[at].impossible_calls > 0;
        if (stand_in == 0 && readings[at].impossible_calls == 0)
            stand_in = row->values[at];
    }
    for (size_t at = 0; at < matrix->runs.count; at++) {
        const kg_reading *reading = &readings[at];
        if (reading->impossible_calls == 0)
            continue;
        double believed = reading->steady.calls + reading->loose.calls + reading->early.calls;
        if (stand_in > 0)
            row->values[at] = fmax(row->values[at], stand_in);
        else if (believed > 0)
            row->values[at] *= 1 + reading->impossible_calls / believed;
    }
}

/* Work that only warm-up does is still judged when every run does the same, as with a model's prefill. */
static bool is_same_early_work(const kg_matrix *matrix, kg_reduction how, const kg_reading *readings) {
    double calls = readings[matrix->columns.history].early.calls;
    KG_EACH_COMPARED (at, matrix)
        if (readings[at].early.calls != calls)
            return false;
    return how.warmup == KG_WARMUP_SETTLES && calls > 0;
}

typedef struct {
    kg_matrix *matrix;
    kg_reduction how;
    kg_reading *readings; /* by run, as is the work */
    scaled_work *work;
} reducer;

static void describe_sides(const reducer *r, const treatment *way, size_t pair, kg_matrix_row *row) {
    kg_matrix *matrix = r->matrix;
    double launches[KG_SIDES] = {0, 0};
    row->same_launches = true;
    KG_EACH_COMPARED (at, matrix) {
        const kg_run *run = &matrix->runs.items[at];
        const kg_reading *reading = &r->readings[at];
        int side = kg_side_of(matrix, at);
        double runs = (double)kg_runs_on(matrix, side), stalled = r->work[at].work.time - row->values[at];
        row->calls[side] += r->work[at].work.calls / runs;
        row->stalled[side] += stalled / runs;
        row->scatter.largest_stall = fmax(row->scatter.largest_stall, r->work[at].stalled);
        row->same_launches &= reading->shapes == r->readings[matrix->columns.history].shapes;
        launches[side] += (reading->steady.calls + reading->loose.calls) / runs;
        KG_EACH_KERNEL(kernel, run, pair) {
            const kg_kernel *plain = &run->profile->catalog.kernels.items[kernel];
            kg_kernel_add(&row->sums[side], plain->calls, plain->total);
        }
        if (!row->is_work)
            continue;
        matrix->set_aside.stalls += stalled > 0 ? reading->stalls : 0;
        matrix->set_aside.cold_launches += way->keeps_cold ? 0 : reading->cold_launches;
        matrix->set_aside.stray_launches += way->keeps_strays ? 0 : (uint64_t)reading->stray.calls;
    }
    row->scatter.launches = fmax(2 / (1 / fmax(launches[0], 1) + 1 / fmax(launches[1], 1)), 1);
}

static void reduce_row(const reducer *r, kg_selection which, kg_matrix_row *row) {
    kg_matrix *matrix = r->matrix;
    for (size_t at = 0; at < matrix->runs.count; at++)
        kg_read_cell(matrix, r->how, at, which, &r->readings[at]);
    treatment way = choose_treatment(matrix, r->how, r->readings);
    row->warmup_only = way.only_early && !is_same_early_work(matrix, r->how, r->readings);
    for (size_t at = 0; at < matrix->runs.count; at++) {
        const kg_run *run = &matrix->runs.items[at];
        r->work[at] = row->warmup_only ? (scaled_work){0} : scale_work(matrix, &way, &r->readings[at], run);
        if (matrix->metric->of_suite)
            r->work[at] = benchmark_work(run, which.pair, r->work[at]);
    }
    double recurring = recurring_stall(matrix, r->work);
    row->values = KG_ARENA_NEW(&matrix->arena, double, matrix->runs.count);
    for (size_t at = 0; at < matrix->runs.count; at++)
        row->values[at] = r->work[at].work.time - fmax(r->work[at].stalled - recurring, 0);
    describe_sides(r, &way, which.pair, row);
    fill_impossible(matrix, row, r->readings);
    row->warmup_only &= !row->impossible;
    kg_find_scatter(matrix, r->readings, row);
    if (row->calls[KG_BASELINE] > 0)
        row->scatter.duration =
            kg_mean(kg_values_on(matrix, row->values, KG_BASELINE), matrix->columns.baseline) /
            row->calls[KG_BASELINE];
    row->scatter.quantisation = find_quantisation(matrix, r->readings);
    row->scatter.truncation = find_truncation(matrix, &way, row, r->readings);
}

static void reduce_slice(const reducer *r, kg_slice *slice, bool *const *marks) {
    kg_matrix *matrix = r->matrix;
    if (slice->whole != KG_ALL_WORK) {
        kg_mark_slice(matrix, slice, slice->whole, marks);
        reduce_row(r, (kg_selection){slice->whole, NULL, marks}, &slice->row);
        return;
    }
    slice->row.values = KG_ARENA_NEW(&matrix->arena, double, matrix->runs.count);
    for (size_t pair = 0; pair < matrix->pairs.count; pair++) {
        if (!matrix->rows.items[pair].is_work)
            continue;
        kg_slice share = {pair, true, slice->name, {&matrix->pairs.items[pair], matrix->metric}};
        kg_mark_slice(matrix, &share, pair, marks);
        reduce_row(r, (kg_selection){pair, NULL, marks}, &share.row);
        for (size_t at = 0; at < matrix->runs.count; at++)
            slice->row.values[at] += share.row.values[at];
        slice->row.calls[KG_CANDIDATE] += share.row.calls[KG_CANDIDATE];
    }
}

kg_status kg_matrix_reduce(kg_matrix *matrix, kg_reduction how, kg_error *err) {
    KG_TRY(kg_choose_steps(matrix, how, err));
    reducer r = {matrix, how, KG_NEW(kg_reading, matrix->runs.count),
                 KG_NEW(scaled_work, matrix->runs.count)};
    for (size_t pair = 0; pair < matrix->pairs.count; pair++)
        reduce_row(&r, (kg_selection){pair}, &matrix->rows.items[pair]);
    bool *const *unchanged = kg_find_unchanged_parts(matrix);
    KG_EACH (part, matrix->parts)
        reduce_row(&r, (kg_selection){part->whole, part->member, unchanged}, &part->row);
    kg_find_slices(matrix);
    KG_EACH (slice, matrix->slices)
        reduce_slice(&r, slice, unchanged);
    kg_measure_step(matrix, how, r.readings);
    kg_add_figure_rows(matrix);
    for (size_t at = 0; at < matrix->runs.count; at++)
        KG_FREE(r.readings[at].pieces);
    free(r.readings);
    free(r.work);
    return KG_OK;
}
