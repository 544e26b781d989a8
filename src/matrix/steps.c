/* Decides which steps of each run are judged, and how captures of different length are scaled. */
#include <math.h>

#include "base/select.h"
#include "matrix/stages.h"

#define LEAST_WARMUP 0.05   /* a leading step must be this much slower than the later ones, */
#define WARMUP_DEVIATIONS 3 /* and this far outside their scatter */
#define PARTIAL_STEP 0.75   /* of the usual launch count: the capture began or ended inside it */

#define MOST_WORK 0.75 /* of the time */
#define SETTLED 0.1    /* the most that settled steps scatter */

static double count_steps(const kg_profile *profile, uint32_t first, uint32_t last) {
    double count = 0;
    for (uint32_t step = first; step <= last; step++)
        count += (double)profile->steps.items[step - 1].count;
    return count;
}

static double steps_of(const kg_run *run) {
    return count_steps(run->profile, 1, (uint32_t)run->profile->steps.count);
}

/* All launches of a row, or those that are in steps, for one step. */
static double calls_of(const kg_run *run, size_t index, double steps) {
    double calls = 0;
    KG_EACH_KERNEL(kernel, run, index) {
        KG_EACH_SERIES(series, run, kernel) {
            calls += (double)series->calls;
            if (steps > 0 && series->cells.count && !series->cells.items[0].step)
                calls -= (double)series->cells.items[0].calls;
        }
    }
    return steps > 0 ? calls / steps : calls;
}

/* For each kernel that both have, its launches in `run` over those in the reference. */
static kg_doubles call_ratios(const kg_matrix *matrix, const kg_run *run, bool per_step) {
    const kg_run *first = kg_reference_run(matrix);
    double first_steps = per_step ? steps_of(first) : 0, steps = per_step ? steps_of(run) : 0;
    kg_doubles ratios = {0};
    for (size_t index = 0; index < matrix->pairs.count; index++) {
        double had = calls_of(first, index, first_steps), has = calls_of(run, index, steps);
        if (matrix->rows.items[index].is_work && had > 0 && has > 0)
            KG_PUSH(ratios, has / had);
    }
    return ratios;
}

static size_t count_near(const kg_doubles *ratios, double expected) {
    size_t count = 0;
    KG_EACH (ratio, *ratios)
        count += kg_same_calls(expected, *ratio);
    return count;
}

/* Steps that were inferred need not mean the same in two runs: a change can halve the pattern. They are
 * trusted when they make more call counts agree than the plain totals do. */
static bool steps_mean_the_same(const kg_matrix *matrix, const kg_run *run) {
    if (steps_of(run) == steps_of(kg_reference_run(matrix)))
        return true;
    kg_doubles plain = call_ratios(matrix, run, false), scaled = call_ratios(matrix, run, true);
    size_t agree = count_near(&scaled, 1);
    bool same = 2 * agree >= scaled.count && agree > count_near(&plain, 1);
    KG_FREE(plain);
    KG_FREE(scaled);
    return same;
}

/* The share of the reference's time in kernels that `run` launches `length` times as often. */
static double share_at_length(const kg_matrix *matrix, const kg_run *run, double length) {
    const kg_run *first = kg_reference_run(matrix);
    double agreeing = 0, whole = 0;
    for (size_t index = 0; index < matrix->pairs.count; index++) {
        if (!matrix->rows.items[index].is_work)
            continue;
        bool agrees = kg_same_calls(length * calls_of(first, index, 0), calls_of(run, index, 0));
        KG_EACH_KERNEL(kernel, first, index) {
            double time = (double)first->profile->catalog.kernels.items[kernel].total;
            agreeing += agrees ? time : 0;
            whole += time;
        }
    }
    return whole > 0 ? agreeing / whole : 0;
}

/* Without steps in common, as in a summary or when one capture holds a single pass, a capture is longer only
 * if most of the work is launched more often by one ratio. Two kernels show that beside a pattern, three
 * alone. */
static double common_length(const kg_matrix *matrix, const kg_run *run) {
    kg_doubles ratios = call_ratios(matrix, run, false);
    double length = kg_median(ratios.items, ratios.count);
    size_t least = run->profile->steps.count || kg_reference_run(matrix)->profile->steps.count ? 2 : 3;
    bool common = count_near(&ratios, length) >= least && share_at_length(matrix, run, length) >= MOST_WORK;
    KG_FREE(ratios);
    return common ? length : 1;
}

static void decide_on_steps(kg_matrix *matrix, kg_reduction how) {
    matrix->stepped = matrix->marked = true;
    KG_EACH_COMPARED (at, matrix) {
        const kg_profile *profile = matrix->runs.items[at].profile;
        matrix->stepped &= profile->steps.count > 0;
        matrix->marked &= profile->steps.count > 0 && profile->step_source == KG_STEPS_MARKED;
    }
    matrix->stepped &= matrix->marked || how.robust || how.warmup > 0;
    KG_EACH_COMPARED (at, matrix)
        if (matrix->stepped && !matrix->marked)
            matrix->stepped = steps_mean_the_same(matrix, &matrix->runs.items[at]);
}

/* The gated time and launches of each step, by its number. */
typedef struct {
    double time[KG_MAX_STEPS + 1], calls[KG_MAX_STEPS + 1];
} step_sums;

static void sum_steps(const kg_matrix *matrix, const kg_run *run, step_sums *sums) {
    *sums = (step_sums){0};
    for (size_t index = 0; index < matrix->pairs.count; index++) {
        if (!matrix->rows.items[index].is_work)
            continue;
        KG_EACH_KERNEL(kernel, run, index) {
            KG_EACH_SERIES(series, run, kernel) {
                KG_EACH (cell, series->cells) {
                    double count = cell->step ? (double)run->profile->steps.items[cell->step - 1].count : 1;
                    sums->time[cell->step] += (double)cell->total / count;
                    sums->calls[cell->step] += (double)cell->calls / count;
                }
            }
        }
    }
}

static void trim_partial_steps(kg_reduction how, kg_run *run, const step_sums *sums) {
    while (run->last_step > run->first_step && sums->calls[run->last_step] == 0)
        run->last_step--;
    while (run->first_step < run->last_step && sums->calls[run->first_step] == 0)
        run->first_step++;
    size_t count = run->last_step - run->first_step + 1;
    if (count < 3 || !how.robust)
        return;
    double calls[KG_MAX_STEPS];
    memcpy(calls, &sums->calls[run->first_step], count * sizeof *calls);
    double least = PARTIAL_STEP * kg_median(calls, count);
    run->last_step -= sums->calls[run->last_step] < least;
    run->first_step += sums->calls[run->first_step] < least;
}

static uint32_t most_warmup(const kg_run *run) {
    uint32_t count = run->last_step - run->first_step + 1;
    return count > 1 ? KG_MAX(count / 4, 1) : 0;
}

/* The steps up to the last slow one at the run's start. */
static double slow_start(const kg_run *run, const step_sums *sums) {
    uint32_t most = most_warmup(run), count = run->last_step - run->first_step + 1 - most, slow = 0;
    double later[KG_MAX_STEPS];
    memcpy(later, &sums->time[run->first_step + most], count * sizeof *later);
    double usual = kg_median(later, count);
    double deviation = kg_robust_deviation(later, count);
    double bound = usual + fmax(LEAST_WARMUP * usual, WARMUP_DEVIATIONS * deviation);

    while (slow < most && sums->time[run->first_step + slow] > bound)
        slow++;
    /* Steps that do not settle, as when a solver's work shrinks, are the work itself. */
    if (slow > 1 && (deviation > SETTLED * usual || sums->time[run->first_step + slow] > bound))
        slow = 1;
    return slow ? count_steps(run->profile, 1, run->first_step + slow - 1) : 0;
}

/* Every run loses the same warm-up, so that like is compared with like. */
static kg_status drop_warmup(kg_matrix *matrix, kg_reduction how, size_t at, kg_error *err) {
    kg_run *run = &matrix->runs.items[at];
    bool asked = how.warmup > 0;
    uint32_t latest = asked ? run->last_step : run->first_step + most_warmup(run);
    double wanted = (double)matrix->set_aside.warmup_steps;
    while (run->first_step < latest && count_steps(run->profile, 1, run->first_step - 1) < wanted)
        run->first_step++;
    run->judged_steps = count_steps(run->profile, run->first_step, run->last_step);
    if (asked && at >= matrix->columns.history && count_steps(run->profile, 1, run->first_step - 1) < wanted)
        return kg_fail(err, KG_ERR_POLICY, run->profile->origin.path.data, KG_NOWHERE,
                       "record more steps, or lower 'warmup' in the policy",
                       "'warmup: %d' leaves none of its %.0f steps", how.warmup, run->all_steps);
    return KG_OK;
}

static kg_status choose_windows(kg_matrix *matrix, kg_reduction how, kg_error *err) {
    matrix->set_aside.warmup_steps = (uint64_t)KG_MAX(how.warmup, 0);
    for (size_t at = 0; at < matrix->runs.count; at++) {
        kg_run *run = &matrix->runs.items[at];
        run->lacks_steps = !run->profile->steps.count;
        if (run->lacks_steps)
            continue;
        step_sums sums;
        sum_steps(matrix, run, &sums);
        run->first_step = 1;
        run->last_step = (uint32_t)run->profile->steps.count;
        run->all_steps = steps_of(run);
        trim_partial_steps(how, run, &sums);
        if (at < matrix->columns.history)
            continue;
        matrix->set_aside.partial_steps +=
            (uint64_t)(run->all_steps - count_steps(run->profile, run->first_step, run->last_step));
        if (how.warmup == KG_WARMUP_SETTLES && how.robust)
            matrix->set_aside.warmup_steps =
                KG_MAX(matrix->set_aside.warmup_steps, (uint64_t)slow_start(run, &sums));
    }
    for (size_t at = 0; at < matrix->runs.count; at++)
        if (!matrix->runs.items[at].lacks_steps)
            KG_TRY(drop_warmup(matrix, how, at, err));
    return KG_OK;
}

double kg_other_length(const kg_matrix *matrix) {
    KG_EACH_COMPARED (at, matrix)
        if (matrix->runs.items[at].all_steps != kg_reference_run(matrix)->all_steps)
            return matrix->runs.items[at].all_steps;
    return kg_reference_run(matrix)->all_steps;
}

kg_status kg_choose_steps(kg_matrix *matrix, kg_reduction how, kg_error *err) {
    decide_on_steps(matrix, how);
    if (matrix->stepped) {
        KG_TRY(choose_windows(matrix, how, err));
    } else {
        bool scales = how.robust && kg_times_launches(matrix->metric);
        KG_EACH (run, matrix->runs)
            run->judged_steps = run->all_steps = scales ? common_length(matrix, run) : 1;
    }
    matrix->lengths_differ = kg_other_length(matrix) != kg_reference_run(matrix)->all_steps;
    matrix->scale = matrix->marked ? 1 : kg_reference_run(matrix)->all_steps;
    return KG_OK;
}
