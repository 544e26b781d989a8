/* Gives every item its change, and the margin that noise alone could explain. */
#include <math.h>

#include "compare/control.h"
#include "compare/prior.h"

/* The chance that noise alone carries any row of a comparison past its margin. A false alarm also needs the
 * row to pass its limit and the floor, so it is rarer. */
#define FALSE_ALARM_CHANCE 0.008
/* Each look shares most of its runs with the one before. This fits Pocock's bounds, on the safe side. */
#define LOOK_EXPONENT 0.85
#define STALLED_RUN_DEVIATIONS 4
#define LEAST_HISTORY 4 /* older runs that know how far the machines differ better than limits.drift does */
#define TAIL_ERRORS 2   /* a tail then counts from its fourth or fifth slow launch */
#define QUIET 0.1       /* of a shift: steps that vary less than this cannot explain it */

/* Page faults and the allocator's state move this share of a host's time from one process to the next, and
 * any operator may get it. */
#define HOST_WANDER 0.02
#define MOST_STRAY_SHARE 0.03

static double *side_values(const kg_study *study, const kg_item *item, int side) {
    return item->values + kg_side_start(study, side);
}

/* Each side's squares about its own mean, relative to that mean. `levels` takes out the machine's part. */
static kg_variance repeat_variance(const kg_study *study, const double *values, const double *levels) {
    kg_variance found = {0, 0};
    for (int side = 0; side < KG_SIDES; side++) {
        size_t start = kg_side_start(study, side), count = study->counts[side];
        double mean = 0, squares = 0;
        for (size_t at = start; at < start + count; at++)
            mean += values[at] / (levels ? levels[at] : 1) / (double)count;
        for (size_t at = start; at < start + count && mean > 0; at++)
            squares += pow(values[at] / (levels ? levels[at] : 1) / mean - 1, 2);
        found.squares += squares;
        found.freedom += mean > 0 ? (double)count - 1 : 0;
    }
    return found;
}

/* Among three or more runs, a slowest one that is far from all the others counts as the next slowest. */
static void tame_stalled_run(kg_study *study, kg_item *item, int side) {
    double *values = side_values(study, item, side), *slowest = values, next = 0;
    if (study->counts[side] < 3)
        return;
    for (size_t i = 1; i < study->counts[side]; i++) {
        next = fmax(next, fmin(values[i], *slowest));
        slowest = values[i] > *slowest ? &values[i] : slowest;
    }
    double found = *slowest;
    *slowest = next;
    kg_variance rest = repeat_variance(study, item->values, NULL);
    kg_prior prior = kg_prior_of(study, item);
    double deviation =
        fmax(kg_joint_deviation(prior.machine, prior.own), sqrt(rest.squares / fmax(rest.freedom - 1, 1)));
    if (next > 0 && log(found / next) > STALLED_RUN_DEVIATIONS * deviation)
        study->stalled_runs += item->row.in_total;
    else
        *slowest = found;
}

static void find_change(const kg_study *study, kg_item *item) {
    kg_row_side *sides = item->row.sides;
    for (int side = 0; side < KG_SIDES; side++)
        sides[side].judged = kg_mean(side_values(study, item, side), study->counts[side]);
    bool both = sides[KG_BASELINE].judged > 0 && sides[KG_CANDIDATE].judged > 0;
    item->change = both ? log(sides[KG_CANDIDATE].judged / sides[KG_BASELINE].judged) : NAN;
}

/* A run that lacks a benchmark did not run it in no time. */
static void fill_absent_runs(const kg_study *study, kg_item *item, int side) {
    double *values = side_values(study, item, side), sum = 0, present = 0;
    for (size_t i = 0; i < study->counts[side]; i++) {
        sum += values[i];
        present += values[i] > 0;
    }
    for (size_t i = 0; i < study->counts[side] && present > 0; i++)
        values[i] = values[i] > 0 ? values[i] : sum / present;
}

static void settle_values(kg_study *study, kg_item *item) {
    for (int side = 0; side < KG_SIDES && kg_is_benchmark(study); side++)
        fill_absent_runs(study, item, side);

    for (int side = 0; side < KG_SIDES && study->settings->noise; side++)
        tame_stalled_run(study, item, side);
    find_change(study, item);
}

/* Benchmarks are not parts of one program, so none of them is too small a share to matter. */
static double find_floor(const kg_study *study) {
    const kg_limits *limits = &study->settings->limits;
    if (!isnan(limits->floor_ns) && kg_str_is(study->workload->unit, "ns") && !(limits->floor_percent > 0))
        return limits->floor_ns;
    if (isnan(limits->floor_percent) || kg_is_benchmark(study))
        return 0;
    return limits->floor_percent / 100 * study->total.row.sides[KG_BASELINE].judged;
}

/* Every recording has stray samples in the system's code, so a handful more is under the floor. */
static double stray_floor(const kg_study *study) {
    const kg_row_side *before = &study->total.row.sides[KG_BASELINE];
    double runs = (double)study->counts[KG_BASELINE];
    if (!kg_counts_samples(&study->metric) || !study->settings->noise || !before->calls)
        return 0;
    return before->judged * fmin(KG_STRAY_SAMPLES * sqrt(runs) / (double)before->calls, MOST_STRAY_SHARE);
}

void kg_add_up_total(kg_study *study) {
    kg_item *total = &study->total;
    total->values = KG_ARENA_NEW(&study->scratch, double, study->runs.count);
    kg_kernel sums[KG_SIDES] = {0};
    KG_EACH (item, study->items) {
        if (!item->row.in_total)
            continue;
        for (size_t at = 0; at < study->runs.count; at++)
            total->values[at] += item->values[at];
        for (int side = 0; side < KG_SIDES; side++) {
            kg_kernel_add(&sums[side], item->row.sides[side].calls, item->row.sides[side].total);
        }
    }
    for (int side = 0; side < KG_SIDES; side++)
        total->row.sides[side] = (kg_row_side){.calls = sums[side].calls, .total = sums[side].total};
    find_change(study, total);
    study->floor = fmax(find_floor(study), stray_floor(study));
}

static kg_variance history_variance(const kg_study *study, const kg_item *item, double expected) {
    size_t count = 0;
    if (study->runs.count == kg_judged_runs(study))
        return (kg_variance){0, 0};
    double *logs = KG_NEW(double, study->runs.count);
    for (size_t at = kg_judged_runs(study); at < study->runs.count; at++)
        if (item->values[at] > 0)
            logs[count++] = log(item->values[at]);
    kg_variance found = kg_successive_variance(logs, count, expected);
    free(logs);
    return found;
}

static kg_noise noise_of(const kg_study *study, const kg_item *item, double prior, const double *levels) {
    kg_noise noise = {prior, repeat_variance(study, item->values, levels)};
    if (noise.repeats.freedom == 0)
        noise.repeats = item->texture.repetitions;
    noise.history = history_variance(study, item, prior);
    return noise;
}

static double margin_of(const kg_study *study, const kg_noise *noise, double z) {
    return kg_noise_margin(noise, (double)study->counts[KG_BASELINE], (double)study->counts[KG_CANDIDATE], z);
}

static double machine_prior(const kg_study *study, const kg_control *control, const kg_item *item) {
    double machine = kg_prior_of(study, item).machine;
    return kg_on_host(study, item) && machine > 0 ? kg_joint_deviation(machine, control->unrest) : machine;
}

/* An item is weighed as it is, and against the other kernels, and the narrower margin holds. The second
 * includes their whole shift, so that they never make a flat kernel look slower. */
static void weigh(const kg_study *study, const kg_control *control, kg_item *item, double machine,
                  double own) {
    item->noise = noise_of(study, item, kg_joint_deviation(machine, own), NULL);
    item->margin = margin_of(study, &item->noise, item->z);
    bool repeated = study->counts[KG_BASELINE] > 1 && study->counts[KG_CANDIDATE] > 1;
    /* One of two others that got faster passes for the machine, which looking again and again would find. */
    size_t least = repeated && !study->comparison->in_turns ? 3 : KG_LEAST_CONTROLS;
    bool controlled = control->count >= least && (item->row.in_total || item->whole);
    if (!controlled && !study->drift)
        return;
    double *levels = KG_NEW(double, study->runs.count);
    double shift = fabs(kg_control_levels(study, control, item, levels));
    /* The others' median is itself uncertain. */
    kg_noise apart = noise_of(study, item, own * sqrt(1 + 1 / (double)control->count), levels);
    double margin = shift + margin_of(study, &apart, item->z);
    item->drifted = study->drift;
    item->margin = study->drift ? margin : fmin(item->margin, margin);
    free(levels);
}

void kg_apply_least_margins(const kg_study *study, kg_item *item) {
    double runs = (double)study->counts[KG_CANDIDATE], before = item->row.sides[KG_BASELINE].judged;
    bool host = kg_on_host(study, item);
    double tail = (host ? item->z : TAIL_ERRORS) * item->texture.tail / sqrt(runs);
    item->margin = fmax(item->margin, tail < 1 ? -log1p(-tail) : INFINITY);
    /* Steps whose input varies are a small sample of the inputs. */
    if (!host && item->texture.steps > 0) {
        double baseline_runs = (double)study->counts[KG_BASELINE];
        double bound = kg_student_bound(item->z, (baseline_runs + runs) * (item->texture.steps - 1));
        item->margin = fmax(item->margin, bound * item->texture.error * sqrt(1 / baseline_runs + 1 / runs));
    }
    /* A stall can land on any row, and with few launches, or several stalls, it cannot be told from work. */
    if ((host || item->texture.launches < 2) && before > 0 && !kg_is_benchmark(study))
        item->margin = fmax(item->margin, log1p(study->stall_sizes[KG_STALL_WITNESSES - 1] / runs / before));
    if (host && before > 0)
        item->margin = fmax(item->margin, log1p(HOST_WANDER * study->total.row.sides[KG_BASELINE].judged /
                                                sqrt(runs) / before));
    item->margin = kg_joint_deviation(item->margin, kg_blind_margin(item));
}

static void weigh_row(const kg_study *study, const kg_control *control, kg_item *item, double z) {
    item->z = z;
    weigh(study, control, item, machine_prior(study, control, item),
          kg_prior_of(study, item).own * control->widening);
    kg_apply_least_margins(study, item);
}

/* Without a control group, the few kernels may all have moved for one reason. With one, their own noise
 * averages out, and the machine has been seen not to move them all. */
static void weigh_total(kg_study *study, const kg_control *control, double z) {
    kg_item *total = &study->total;
    double whole = total->row.sides[KG_BASELINE].judged, machine = 0, own = 0, own_squares = 0,
           tail_squares = 0;
    KG_EACH (item, study->items) {
        if (!item->row.in_total || whole <= 0)
            continue;
        double share = item->row.sides[KG_BASELINE].judged / whole;
        double part = share * kg_prior_of(study, item).own * control->widening;
        machine += share * machine_prior(study, control, item);
        own += part;
        own_squares += part * part;
        total->texture.doubt += share * item->texture.doubt;
        total->texture.rounding += share * item->texture.rounding;
        if (total->row.sides[KG_CANDIDATE].judged > 0)
            tail_squares += pow(item->texture.tail * item->row.sides[KG_CANDIDATE].judged /
                                    total->row.sides[KG_CANDIDATE].judged,
                                2);
    }
    total->texture.tail = sqrt(tail_squares);
    total->z = z;
    if (control->count >= KG_LEAST_CONTROLS && !kg_on_host(study, total) && machine > 0)
        weigh(study, control, total, machine * control->widening / 2, sqrt(own_squares));
    else
        weigh(study, control, total, machine, own);

    kg_apply_least_margins(study, total);
}

static void decide_on_drift(kg_study *study, const kg_control *control) {
    double most = isnan(study->settings->limits.drift) ? 0 : log1p(study->settings->limits.drift / 100);
    bool lone = study->counts[KG_BASELINE] == 1 || study->counts[KG_CANDIDATE] == 1;
    bool known = study->runs.count - kg_judged_runs(study) >= LEAST_HISTORY;
    bool quiet = control->unrest < QUIET * control->shift &&
                 (control->unrest > 0 || !kg_on_host(study, &study->total));
    study->controls = control->count;
    study->shift = control->shift;
    study->drift = control->together && lone && fabs(control->shift) <= most;
    study->past_drift = control->together && lone && !known && control->shift > most && quiet;
}

/* Splits the chance of a false alarm among the rows that noise could carry past both limit and floor, and
 * returns each one's bound. The others cannot use their part. */
static double share_chance(kg_study *study, const kg_control *control, double chance) {
    size_t large = 0;
    KG_EACH (item, study->items)
        large += item->row.gated && item->row.sides[KG_BASELINE].judged > study->floor;
    double strictest = kg_normal_bound(chance / (double)KG_MAX(large, 1));
    KG_EACH (item, study->items) {
        double before = item->row.sides[KG_BASELINE].judged;
        if (!item->row.gated || before <= study->floor)
            continue;
        weigh_row(study, control, item, strictest);
        study->contenders += expm1(item->margin) > fmax(item->row.limit_percent / 100, study->floor / before);
    }
    return kg_normal_bound(chance / (double)KG_MAX(study->contenders, 1));
}

void kg_weigh_noise(kg_study *study) {
    KG_EACH (item, study->items)
        settle_values(study, item);
    KG_EACH (part, study->parts)
        settle_values(study, part);
    settle_values(study, &study->step);
    kg_add_up_total(study);
    if (!study->settings->noise || study->metric.relative)
        return;

    kg_control control;
    kg_control_find(study, &control);
    decide_on_drift(study, &control);
    double chance = FALSE_ALARM_CHANCE / pow(KG_MAX(study->comparison->looks, 1), LOOK_EXPONENT);
    double z = share_chance(study, &control, chance);
    KG_EACH (item, study->items)
        weigh_row(study, &control, item, z);
    KG_EACH (part, study->parts)
        weigh_row(study, &control, part, z);
    weigh_total(study, &control, kg_normal_bound(chance));
    weigh_row(study, &control, &study->step, kg_normal_bound(chance));
}
