/* Reads one row in one run. */
#include <math.h>

#include "base/hash.h"
#include "base/select.h"
#include "matrix/stages.h"

/* At most one launch in this many is a stall. More slow launches are a tail, and count. */
#define STALL_RARITY 50
/* A stall is this much longer than the longest ordinary launch. */
#define STALL_EXCESS 0.1
#define STALL_DEVIATIONS 4 /* where only a summary's deviation is known */
#define LEAST_STEPS 3      /* for their scatter to say anything */

typedef struct {
    double excess;
    uint32_t step;
} stall;

typedef struct {
    const kg_matrix *matrix;
    kg_reduction how;
    const kg_run *run;
    bool in_depth; /* its scatter is wanted too */
    kg_reading *reading;
    double *step_time; /* by step, from 1 */
    KG_VEC(stall) stalls;
    double robust_variance, plain_variance; /* of the sum of the launches */
} reader;

kg_errors kg_errors_of_sum(double *pieces, size_t count) {
    double scale = kg_mean(pieces, count) * sqrt((double)count);
    if (scale <= 0)
        return (kg_errors){0, 0};
    double plain = kg_deviation(pieces, count) / scale;
    return (kg_errors){kg_robust_deviation(pieces, count) / scale, plain};
}

static bool is_judged(const reader *in, uint32_t step, bool loose) {
    return !in->matrix->stepped || loose || (step >= in->run->first_step && step <= in->run->last_step);
}

static bool runs_in_no_step(const kg_run *run, uint32_t kernel) {
    KG_EACH_SERIES(series, run, kernel) {
        if (series->cells.count && KG_LAST(series->cells).step)
            return false;
    }
    return true;
}

static void add_work(kg_work *work, double time, double calls) {
    work->time += time;
    work->calls += calls;
}

/* Returns how many of the launches are judged. An impossible launch counts as a usual one. */
static double place_work(reader *in, const kg_series *series, bool loose) {
    kg_reading *reading = in->reading;
    double calls = (double)series->calls, judged = 0;
    double filled = series->calls ? (calls + (double)series->impossible_calls) / calls : 1;
    reading->impossible_calls += series->calls ? 0 : (double)series->impossible_calls;
    if (!in->matrix->stepped || loose || !series->cells.count) {
        add_work(in->matrix->stepped ? &reading->loose : &reading->steady, series->total * filled,
                 calls * filled);
        return calls;
    }
    KG_EACH (cell, series->cells) {
        double time = (double)cell->total * filled, launches = (double)cell->calls * filled;
        if (is_judged(in, cell->step, false)) {
            add_work(&reading->steady, time, launches);
            in->step_time[cell->step] += time;
            judged += (double)cell->calls;
        } else if (cell->step < in->run->first_step) {
            add_work(cell->step ? &reading->early : &reading->stray, time, launches);
        }
    }
    return judged;
}

/* `longest` are the longest ordinary launches, whose own range a stall must also clear. */
static bool stands_out(const reader *in, const kg_sample *launch, const kg_sample **longest, size_t count) {
    double ordinary = (double)longest[0]->duration, range = ordinary - (double)longest[count - 1]->duration;
    return (double)launch->duration > ordinary * (1 + STALL_EXCESS) + range + (double)in->matrix->tick_ns;
}

/* The longest judged launches, from the samples when those are all of them. */
static size_t find_longest(const reader *in, const kg_series *series, bool loose, const kg_sample **longest) {
    bool complete = series->samples.count == series->calls;
    const kg_sample *from = complete ? series->samples.items : series->longest.items;
    size_t count = 0;
    for (size_t i = 0; i < (complete ? series->samples.count : series->longest.count); i++) {
        if (!is_judged(in, from[i].step, loose) ||
            (count == KG_SERIES_EDGE && from[i].duration <= longest[count - 1]->duration))
            continue;
        size_t place = count < KG_SERIES_EDGE ? count++ : count - 1;
        for (; place && longest[place - 1]->duration < from[i].duration; place--)
            longest[place] = longest[place - 1];
        longest[place] = &from[i];
    }
    return count;
}

static bool is_first_launch(const kg_series *series, const kg_sample *launch) {
    if (series->samples.count == series->calls)
        return launch == series->samples.items;
    return launch->duration == series->samples.items[0].duration &&
           launch->step == series->samples.items[0].step;
}

/* Returns the longest ordinary duration. A launch that recurs in every step is never a stall. */
static double find_stalls(reader *in, const kg_series *series, bool loose, double judged) {
    const kg_sample *longest[KG_SERIES_EDGE];
    for (size_t i = 0; i < KG_SERIES_EDGE; i++)
        longest[i] = series->samples.items;
    size_t count = find_longest(in, series, loose, longest);
    if (count < 2)
        return INFINITY;
    size_t most = count - 1, steps = in->matrix->stepped && !loose ? (size_t)in->run->judged_steps : 0;
    most = steps > 1 ? KG_MIN(most, steps - 1) : most;
    size_t allowed = KG_MIN((size_t)fmax(judged / STALL_RARITY, 1), most);
    const kg_sample *cold = NULL;
    for (size_t i = 0; i <= allowed && in->how.warmup != 0; i++)
        cold = is_first_launch(series, longest[i]) ? longest[i] : cold;
    if (cold && allowed < most && stands_out(in, cold, longest + allowed + 1, count - allowed - 1))
        allowed++;
    double ordinary = (double)longest[allowed]->duration, bound = ordinary;
    for (size_t i = 0; i < allowed; i++) {
        double duration = (double)longest[i]->duration;
        uint32_t step = loose ? 0 : longest[i]->step;
        if (!stands_out(in, longest[i], longest + allowed, count - allowed)) {
            bound = fmax(bound, duration);
        } else if (longest[i] == cold) {
            in->reading->cold += duration - ordinary;
            in->reading->cold_launches++;
            in->step_time[step] -= duration - ordinary;
        } else {
            KG_PUSH(in->stalls, (stall){duration - ordinary, step});
        }
    }
    return bound;
}

static void read_launches(reader *in, const kg_series *series, bool loose, double judged) {
    double bound = find_stalls(in, series, loose, judged), durations[KG_SERIES_SAMPLES];
    size_t count = 0;
    if (!in->in_depth)
        return;
    KG_EACH (sample, series->samples)
        if (is_judged(in, sample->step, loose) && count < KG_SERIES_SAMPLES) {
            durations[count++] = fmin((double)sample->duration, bound);
            KG_PUSH(in->reading->pieces, durations[count - 1]);
        }
    double plain = kg_deviation(durations, count), robust = count > 2 && count < KG_LEAST_FOR_QUARTILES
                                                                ? plain
                                                                : kg_robust_deviation(durations, count);
    in->plain_variance += judged * plain * plain;
    in->robust_variance += judged * robust * robust;
}

static void read_summary(reader *in, const kg_series *series) {
    double calls = (double)series->calls, mean = series->total / calls, deviation = series->deviation;
    if (calls > 2 && series->most > mean && deviation > 0) {
        double rest = (series->total - series->most) / (calls - 1);
        double squares = deviation * deviation * (calls - 1) - (series->most - mean) * (series->most - rest);
        double rest_deviation = sqrt(fmax(squares, 0) / (calls - 2));
        if (series->most > rest * (1 + STALL_EXCESS) + STALL_DEVIATIONS * rest_deviation) {
            KG_PUSH(in->stalls, (stall){series->most - rest});
            deviation = rest_deviation;
            mean = rest;
        }
    }
    in->plain_variance += calls * deviation * deviation;
    in->robust_variance += calls * deviation * deviation;
    in->reading->summary = true;
    double statistics[] = {series->least, series->median, mean, mean + deviation};
    for (size_t i = 0; i < KG_COUNT(statistics); i++)
        KG_PUSH(in->reading->pieces, statistics[i]);
    if (in->matrix->metric->repetitions && mean > 0 && deviation >= 0)
        in->reading->repetitions = (kg_variance){(calls - 1) * pow(deviation / mean, 2), calls - 1};
}

static int by_excess(const void *left, const void *right) {
    const stall *a = left, *b = right;
    return a->excess != b->excess ? KG_ORDER(b->excess, a->excess) : KG_ORDER(a->step, b->step);
}

/* The rarity holds for the whole row too, or a tail could hide in many small series. */
static void settle_stalls(reader *in) {
    kg_reading *reading = in->reading;
    KG_SORT(in->stalls, by_excess);
    size_t allowed = (size_t)fmax((reading->steady.calls + reading->loose.calls) / STALL_RARITY, 2);
    reading->stalls = KG_MIN(in->stalls.count, allowed);
    for (size_t i = 0; i < in->stalls.count; i++) {
        const stall *one = &in->stalls.items[i];
        if (i >= allowed) {
            in->plain_variance += one->excess * one->excess;
            continue;
        }
        reading->stalled += one->excess;
        in->step_time[one->step] -= one->excess;
    }
}

static void find_errors(reader *in) {
    kg_reading *reading = in->reading;
    const kg_run *run = in->run;
    double sum = reading->steady.time + reading->loose.time - reading->stalled - reading->cold;
    if (sum > 0)
        reading->errors = (kg_errors){sqrt(in->robust_variance) / sum, sqrt(in->plain_variance) / sum};
    if (!in->matrix->stepped)
        return;
    size_t count = run->last_step - run->first_step + 1;
    for (uint32_t step = run->first_step; step <= run->last_step; step++)
        reading->steps_present += in->step_time[step] != 0;
    if (!in->in_depth || count < LEAST_STEPS || 2 * reading->steps_present <= count)
        return;
    double steps[KG_MAX_STEPS];
    reading->by_step = true;
    reading->pieces.count = 0;
    for (uint32_t step = run->first_step; step <= run->last_step; step++) {
        steps[step - run->first_step] =
            in->step_time[step] / (double)run->profile->steps.items[step - 1].count;
        KG_PUSH(reading->pieces, steps[step - run->first_step]);
    }
    reading->errors = kg_errors_of_sum(steps, count);
}

static uint64_t hash_geometry(const kg_shape *shape) {
    return kg_hash(KG_BYTES_OF(shape->grid)) + 3 * kg_hash(KG_BYTES_OF(shape->block)) + shape->registers +
           5 * kg_hash_number(shape->bytes);
}

/* The distance between the quartiles of the launches. */
static double scatter_of(const kg_series *series) {
    double durations[KG_SERIES_SAMPLES];
    size_t count = KG_MIN(series->samples.count, KG_SERIES_SAMPLES);
    for (size_t i = 0; i < count; i++)
        durations[i] = (double)series->samples.items[i].duration;
    double high = kg_quantile(durations, count, 0.75);
    return high - kg_quantile(durations, count, 0.25);
}

/* Launches that all read the same may be off by a whole tick each. Those that scatter over several ticks are
 * rounded both ways, which averages out. */
static double rounding_of(const kg_matrix *matrix, const kg_series *series, double judged) {
    double tick = (double)matrix->tick_ns;
    if (tick <= 1 || !kg_times_launches(matrix->metric))
        return 0;
    double unscattered = series->samples.count ? 1 - scatter_of(series) / tick : 1;
    return tick * fmax(judged * unscattered, sqrt(judged));
}

static void read_kernel(reader *in, uint32_t kernel, const bool *only) {
    const kg_matrix *matrix = in->matrix;
    const kg_run *run = in->run;
    const kg_kernel *plain = &run->profile->catalog.kernels.items[kernel];
    bool timed = in->how.robust && !kg_is_sampled(matrix->metric);
    bool loose = matrix->stepped && runs_in_no_step(run, kernel);
    if (run->first_series[kernel] == run->first_series[kernel + 1])
        add_work(matrix->stepped ? &in->reading->loose : &in->reading->steady,
                 (double)plain->total + plain->fraction, (double)plain->calls);
    KG_EACH_SERIES(series, run, kernel) {
        if (only && !only[series - run->profile->series.items])
            continue;
        double judged = place_work(in, series, loose);
        if (in->in_depth) {
            in->reading->rounding += rounding_of(matrix, series, judged);
            in->reading->shapes += hash_geometry(kg_shape_at(&run->profile->catalog, series->shape));
        }
        if (timed && series->samples.count)
            read_launches(in, series, loose, judged);
        else if (timed && series->calls)
            read_summary(in, series);
    }
}

void kg_read_cell(const kg_matrix *matrix, kg_reduction how, size_t at, kg_selection which,
                  kg_reading *reading) {
    const kg_run *run = &matrix->runs.items[at];
    *reading = (kg_reading){.pieces = {reading->pieces.items, 0, reading->pieces.capacity}};
    if (run->lacks_steps)
        return;
    double step_time[KG_MAX_STEPS + 1];
    memset(step_time, 0, (run->profile->steps.count + 1) * sizeof *step_time);
    reader in = {matrix, how, run, at >= matrix->columns.history, reading, step_time};
    KG_EACH_KERNEL(kernel, run, which.pair) {
        if (!which.member ||
            kg_str_equal(run->profile->catalog.kernels.items[kernel].name, which.member->raw))
            read_kernel(&in, kernel, which.unchanged ? which.unchanged[at] : NULL);
    }
    settle_stalls(&in);
    find_errors(&in);
    KG_FREE(in.stalls);
}
