/* From an item's readings in all runs to one comparable figure for each run. */
#include <math.h>

#include "base/select.h"
#include "compare/reading.h"

/* Repetitions share a process, so however many there are, they weigh no more than this. */
#define MOST_REPETITION_FREEDOM 8.0

/* Of an item's time. Smaller stalls that coincide in every run may do so by chance. */
#define LEAST_OWN_STALLS 0.2

#define PAIRING_GAIN 0.25
#define SPELLS 5

/* How an item's work is read, decided once for all runs. */
typedef struct {
    bool regular;      /* it runs in most steps */
    bool once;         /* its work outside that does not grow with the capture */
    bool keeps_stalls; /* the same launches are long in every run, so they are the program's own */
    bool keeps_strays, only_early;
} treatment;

static double log_ratio(double above, double below) {
    return above > 0 && below > 0 ? log(above / below) : 0;
}

static double occasional_calls(const kg_reading *reading, bool regular) {
    return reading->loose.calls + (regular ? 0 : reading->steady.calls);
}

static treatment choose_treatment(const kg_study *study, const kg_reading *readings) {
    const kg_run *runs = study->runs.items;
    treatment way = {.keeps_stalls = readings[0].stall_places != 0, .only_early = study->stepped};
    for (size_t at = 0; at < kg_judged_runs(study); at++) {
        const kg_reading *reading = &readings[at];
        way.regular |= 2 * reading->steps_present > runs[at].last_step - runs[at].first_step + 1;
        way.keeps_stalls &=
            reading->stall_places == readings[0].stall_places &&
            reading->stalled > LEAST_OWN_STALLS * (reading->steady.time + reading->loose.time);
        way.only_early &= reading->steady.calls + reading->loose.calls == 0;
        /* What lies beside inferred steps is a cut-off step at either end, unless it is more than that. */
        way.keeps_strays |=
            !study->marked && reading->stray.calls > 2 * reading->steady.calls / runs[at].judged_steps;
    }
    way.keeps_strays |= !study->settings->noise || (!study->marked && !study->lengths_differ);
    double off_if_once = 0, off_if_growing = 0;
    for (size_t at = 1; at < kg_judged_runs(study); at++) {
        double calls =
            log_ratio(occasional_calls(&readings[at], way.regular), occasional_calls(readings, way.regular));
        off_if_once += fabs(calls);
        off_if_growing += fabs(calls - log(runs[at].all_steps / runs[0].all_steps));
    }
    way.once = off_if_once <= off_if_growing;
    return way;
}

static kg_work judged_work(const kg_study *study, const treatment *way, const kg_reading *reading,
                           size_t at) {
    const kg_run *run = &study->runs.items[at], *first = &study->runs.items[0];
    const kg_run *occasional = way->once ? first : run;
    if (way->only_early)
        return (kg_work){reading->early.time / first->all_steps, reading->early.calls / first->all_steps};
    double judged = reading->steady.time + reading->loose.time;
    double excess = reading->cold + (way->keeps_stalls ? 0 : reading->stalled);
    double kept = judged > 0 ? 1 - excess / judged : 1;
    double steps = way->regular ? run->judged_steps : occasional->judged_steps;
    double strays = way->keeps_strays ? 1 / first->all_steps : 0;
    return (kg_work){(reading->steady.time / steps + reading->loose.time / occasional->all_steps) * kept +
                         reading->stray.time * strays,
                     reading->steady.calls / steps + reading->loose.calls / occasional->all_steps +
                         reading->stray.calls * strays};
}

/* Pieces that differ by design differ alike in both runs, so comparing them one by one leaves only noise. */
static kg_errors paired_errors(const kg_reading *before, const kg_reading *after) {
    size_t count = 0;
    if (before->pieces.count != after->pieces.count || before->by_step != after->by_step ||
        before->summary != after->summary || (before->summary && before->steady.calls != after->steady.calls))
        return (kg_errors){INFINITY, INFINITY};
    const double *had = before->pieces.items, *has = after->pieces.items;
    double *values = KG_NEW(double, before->pieces.count), sum = 0;
    for (size_t i = 0; i < before->pieces.count; i++)
        if (had[i] > 0 && has[i] > 0)
            values[count++] = log(has[i] / had[i]);
    kg_errors errors = {INFINITY, INFINITY};
    if (count > 1 && before->summary) {
        errors.robust = errors.plain = kg_deviation(values, count);
    } else if (count > 1) {
        double ratio = exp(kg_median(values, count));
        errors.robust = kg_robust_deviation(values, count) / sqrt(2 * (double)count);
        for (size_t i = 0; i < before->pieces.count; i++) {
            values[i] = has[i] - ratio * had[i];
            sum += has[i];
        }
        errors.plain = kg_deviation(values, before->pieces.count) * sqrt((double)before->pieces.count) / sum;
    }
    free(values);
    return errors;
}

/* A paired error that is only a little smaller is so by chance. */
static double better_error(double unpaired, double paired) {
    return paired < PAIRING_GAIN * unpaired ? paired : unpaired;
}

/* How much long stretches of the run differ. Steps that are disturbed one by one average out within them. */
static double spell_deviation(const kg_doubles *steps) {
    double means[SPELLS], mean = kg_mean(steps->items, steps->count);
    if (steps->count < 2 * SPELLS || mean <= 0)
        return INFINITY;
    for (size_t i = 0; i < SPELLS; i++) {
        size_t begin = i * steps->count / SPELLS, end = (i + 1) * steps->count / SPELLS;
        means[i] = kg_mean(steps->items + begin, end - begin);
    }
    return kg_deviation(means, SPELLS) / mean;
}

/* Slow outliers only add time, so only those of the slower side can have made the difference. */
static void find_scatter(const kg_study *study, const kg_reading *readings, kg_item *item) {
    kg_texture *texture = &item->texture;
    size_t runs = kg_judged_runs(study);
    kg_errors paired = paired_errors(readings, &readings[study->counts[KG_BASELINE]]);
    double tails[KG_SIDES] = {0, 0};
    for (size_t at = 0; at < runs; at++) {
        const kg_reading *reading = &readings[at];
        int side = at >= study->counts[KG_BASELINE];
        kg_errors errors = {better_error(reading->errors.robust, paired.robust),
                            better_error(reading->errors.plain, paired.plain)};
        double plain = errors.plain, count = (double)study->counts[side];
        bool few_steps = reading->by_step && reading->pieces.count < KG_LEAST_FOR_QUARTILES;
        double error = few_steps ? plain : errors.robust;
        texture->error += error * error / (double)runs;
        texture->steps += reading->by_step ? (double)reading->pieces.count / (double)runs : 0;
        tails[side] += plain * plain / count;
        if (reading->by_step)
            texture->unrest +=
                pow(fmin(error * sqrt((double)reading->pieces.count), spell_deviation(&reading->pieces)), 2) /
                (double)runs;
        texture->repetitions.squares += reading->repetitions.squares;
        texture->repetitions.freedom += reading->repetitions.freedom;
    }
    texture->error = sqrt(texture->error);
    size_t before = study->counts[KG_BASELINE];
    texture->tail =
        sqrt(tails[kg_mean(item->values + before, runs - before) >= kg_mean(item->values, before)]);
    texture->unrest = sqrt(texture->unrest);
    double weight = fmin(1, MOST_REPETITION_FREEDOM / fmax(texture->repetitions.freedom, 1));
    texture->repetitions =
        (kg_variance){texture->repetitions.squares * weight, texture->repetitions.freedom * weight};
}

/* A change in the call count that the ends of the captures could explain. */
static double find_doubt(const kg_study *study, const treatment *way, const kg_item *item,
                         const kg_reading *readings) {
    double reach = 0;
    for (size_t at = 0; at < kg_judged_runs(study) && study->stepped; at++) {
        const kg_reading *reading = &readings[at];
        if (!way->regular && study->lengths_differ && reading->steps_present)
            reach = fmax(reach, 1 / (double)reading->steps_present);
        if (way->regular && way->keeps_strays && reading->stray.calls > 0)
            reach = fmax(reach, 2 / study->runs.items[at].judged_steps);
    }
    double calls = fabs(log_ratio(item->calls[KG_CANDIDATE], item->calls[KG_BASELINE]));
    return calls <= reach ? calls : 0;
}

static double find_rounding(const kg_study *study, const kg_reading *readings) {
    double rounding = 0, time = 0;
    for (size_t at = 0; at < study->counts[KG_BASELINE]; at++) {
        rounding += readings[at].rounding;
        time += readings[at].steady.time + readings[at].loose.time;
    }
    return time > 0 ? rounding / time : 0;
}

static void add_plain_sums(const kg_run *run, size_t index, kg_row_side *side) {
    kg_kernel sum = {.calls = side->calls, .total = side->total};
    KG_EACH_KERNEL(kernel, run, index) {
        const kg_kernel *plain = &run->profile->catalog.kernels.items[kernel];
        kg_kernel_add(&sum, plain->calls, plain->total);
    }
    side->calls = sum.calls;
    side->total = sum.total;
}

/* Benchmarks choose their own call counts, so each is judged by its mean. */
static kg_work benchmark_work(const kg_run *run, size_t index, kg_work work) {
    double benchmarks = 0;
    KG_EACH_KERNEL(kernel, run, index) {
        benchmarks++;
    }
    if (benchmarks < 2)
        return (kg_work){work.calls > 0 ? work.time / work.calls : 0, benchmarks};
    work = (kg_work){0, benchmarks};
    KG_EACH_KERNEL(kernel, run, index) {
        const kg_kernel *plain = &run->profile->catalog.kernels.items[kernel];
        work.time += ((double)plain->total + plain->fraction) / (double)KG_MAX(plain->calls, 1);
    }
    return work;
}

/* A series with no believable launch takes the item's usual launch, from whichever run has one. */
static void fill_impossible(const kg_study *study, kg_item *item, const kg_reading *readings) {
    double stand_in = 0;
    for (size_t at = 0; at < kg_judged_runs(study); at++) {
        item->impossible |= readings[at].impossible_calls > 0;
        if (stand_in == 0 && readings[at].impossible_calls == 0)
            stand_in = item->values[at];
    }
    for (size_t at = 0; at < study->runs.count; at++) {
        const kg_reading *reading = &readings[at];
        if (reading->impossible_calls == 0)
            continue;
        double believed = reading->steady.calls + reading->loose.calls + reading->early.calls;
        if (stand_in > 0)
            item->values[at] = fmax(item->values[at], stand_in);
        else if (believed > 0)
            item->values[at] *= 1 + reading->impossible_calls / believed;
    }
}

static void count_set_aside(kg_study *study, kg_item *item, const treatment *way, const kg_reading *reading,
                            const kg_run *run) {
    item->stalls += way->keeps_stalls ? 0 : reading->stalls;
    if (!item->row.in_total)
        return;
    study->stalls += way->keeps_stalls ? 0 : reading->stalls;
    double size = way->keeps_stalls ? 0 : reading->longest_stall * study->scale / run->judged_steps;
    for (size_t i = 0; i < KG_STALL_WITNESSES; i++) {
        double shorter = fmin(size, study->stall_sizes[i]);
        study->stall_sizes[i] = fmax(size, study->stall_sizes[i]);
        size = shorter;
    }
    study->cold_launches += reading->cold_launches;
    study->stray_launches += way->keeps_strays ? 0 : (uint64_t)reading->stray.calls;
}

/* Work that only warm-up does is still judged when every run does the same, as with a model's prefill. */
static bool is_same_early_work(const kg_study *study, const kg_reading *readings) {
    for (size_t at = 1; at < kg_judged_runs(study); at++)
        if (readings[at].early.calls != readings[0].early.calls)
            return false;
    return study->settings->warmup == KG_WARMUP_AUTO && readings[0].early.calls > 0;
}

static void measure_item(kg_study *study, kg_item *item, kg_reading *readings) {
    size_t index = (size_t)((item->whole ? item->whole : item) - study->items.items);
    for (size_t at = 0; at < study->runs.count; at++)
        kg_read_item(study, &study->runs.items[at], item, &readings[at]);
    treatment way = choose_treatment(study, readings);
    item->warmup_only = way.only_early && !is_same_early_work(study, readings);
    item->same_launches = true;
    item->values = KG_ARENA_NEW(&study->scratch, double, study->runs.count);
    double launches[KG_SIDES] = {0, 0};
    for (size_t at = 0; at < study->runs.count; at++) {
        const kg_run *run = &study->runs.items[at];
        kg_work work = item->warmup_only ? (kg_work){0, 0} : judged_work(study, &way, &readings[at], at);
        work = kg_is_benchmark(study) ? benchmark_work(run, index, work) : work;
        item->values[at] = work.time * study->scale;
        if (at >= kg_judged_runs(study))
            continue;
        int side = at >= study->counts[KG_BASELINE];
        double count = (double)study->counts[side];
        item->calls[side] += work.calls * study->scale / count;
        launches[side] += (readings[at].steady.calls + readings[at].loose.calls) / count;
        item->same_launches &= readings[at].shapes == readings[0].shapes;
        if (!item->whole)
            add_plain_sums(run, index, &item->row.sides[side]);
        count_set_aside(study, item, &way, &readings[at], run);
    }
    fill_impossible(study, item, readings);
    item->warmup_only &= !item->impossible && item->pair;
    item->texture.launches = fmax(2 / (1 / fmax(launches[0], 1) + 1 / fmax(launches[1], 1)), 1);
    find_scatter(study, readings, item);
    if (item->calls[KG_BASELINE] > 0)
        item->texture.duration = kg_mean(item->values, study->counts[KG_BASELINE]) / item->calls[KG_BASELINE];
    item->texture.rounding = find_rounding(study, readings);
    item->texture.doubt = find_doubt(study, &way, item, readings);
}

/* The wall time of a step, or of the whole run where there are none. */
static void measure_step(kg_study *study, kg_reading *readings) {
    kg_item *item = &study->step;
    item->values = KG_ARENA_NEW(&study->scratch, double, study->runs.count);
    bool timed = true;
    for (size_t at = 0; at < study->runs.count; at++) {
        const kg_run *run = &study->runs.items[at];
        kg_reading *reading = &readings[at];
        *reading =
            (kg_reading){.by_step = true, .pieces = {reading->pieces.items, 0, reading->pieces.capacity}};
        double walls[KG_MAX_STEPS], sum = 0, longest = 0, next = 0;
        size_t count = 0;
        for (uint32_t number = run->first_step; study->stepped && number <= run->last_step; number++) {
            const kg_step *step = &run->profile->steps.items[number - 1];
            double wall = walls[count++] = (double)step->wall / (double)step->count;
            next = fmax(next, fmin(wall, longest));
            longest = fmax(longest, wall);
            sum += (double)step->wall;
        }
        /* The one longest step may be a stall. */
        for (size_t i = 0; i < count; i++) {
            walls[i] = study->settings->noise && count > 2 ? fmin(walls[i], next) : walls[i];
            KG_PUSH(reading->pieces, walls[i]);
        }
        item->values[at] = count ? kg_mean(walls, count) : (double)run->profile->whole.wall / run->all_steps;
        reading->errors = kg_errors_of_sum(walls, count);
        if (at >= kg_judged_runs(study))
            continue;
        kg_row_side *side = &item->row.sides[at >= study->counts[KG_BASELINE]];
        side->calls += count ? (uint64_t)run->judged_steps : 1;
        side->total =
            (int64_t)fmin((double)side->total + (count ? sum : (double)run->profile->whole.wall), 9e18);
        timed &= item->values[at] > 0;
    }
    study->workload->has_step = timed && (study->marked || !isnan(study->settings->limits.step));
    find_scatter(study, readings, item);
    item->texture.launches = study->runs.items[0].judged_steps;
}

void kg_measure_items(kg_study *study) {
    kg_reading *readings = KG_NEW(kg_reading, study->runs.count);
    KG_EACH (item, study->items)
        measure_item(study, item, readings);
    KG_EACH (part, study->parts)
        measure_item(study, part, readings);
    measure_step(study, readings);
    for (size_t at = 0; at < study->runs.count; at++)
        KG_FREE(readings[at].pieces);
    free(readings);
}
