#include "stats/estimate.h"

#include <math.h>

#include "base/memory.h"
#include "stats/history.h"

/* Each look shares most of its runs with the one before. This fits Pocock's bounds, on the safe side. */
#define LOOK_EXPONENT 0.85
#define LEAST_REPEATED_CONTROLS 3

kg_bounds kg_bounds_for(kg_columns columns, size_t rows, unsigned looks) {
    const kg_noise_model *model = kg_model();
    double chance = columns.history >= KG_LEAST_HISTORY ? model->false_alarm_history : model->false_alarm;
    double shares = (double)KG_MAX(rows, 1);
    return (kg_bounds){kg_normal_bound(chance / shares / pow(KG_MAX(looks, 1), LOOK_EXPONENT)),
                       kg_normal_bound(model->unusual / shares)};
}

kg_estimate kg_plain_estimate(const double *values, kg_columns columns) {
    double before = kg_mean(values + columns.history, columns.baseline);
    double after = kg_mean(values + kg_candidate_start(columns), columns.candidate);
    double change = before > 0 && after > 0 ? log(after / before) : NAN;
    return (kg_estimate){before, after, change, .change_from_baseline = change};
}

double kg_margin_of(const kg_margin_parts *parts) {
    return parts->machine + parts->lone_run +
           kg_joint_deviation(fmax(parts->runs, parts->spikes), parts->resolution);
}

/* The squares about the mean, relative to it. */
static void add_repeats(kg_variance *variance, const double *values, size_t count) {
    double mean = kg_mean(values, count);
    if (mean <= 0)
        return;
    variance->squares += kg_squares(values, count) / (mean * mean);
    variance->freedom += (double)count - 1;
}

static kg_variance repeat_variance(const double *values, kg_columns columns) {
    kg_variance variance = {0, 0};
    add_repeats(&variance, values + columns.history, columns.baseline);
    add_repeats(&variance, values + kg_candidate_start(columns), columns.candidate);
    return variance;
}

/* Among three or more runs of a side, a slowest one far from all the others counts as the next slowest. */
static bool tame_stalled_run(double *values, kg_columns columns, size_t first, size_t count, double prior) {
    double *slowest = values + first, next = 0;
    if (count < 3)
        return false;
    for (size_t at = first + 1; at < first + count; at++) {
        next = fmax(next, fmin(values[at], *slowest));
        slowest = values[at] > *slowest ? &values[at] : slowest;
    }
    double found = *slowest;
    *slowest = next;
    kg_variance rest = repeat_variance(values, columns);
    double deviation = fmax(prior, sqrt(rest.squares / fmax(rest.freedom - 1, 1)));
    bool stalled = next > 0 && log(found / next) > kg_model()->stalled_run * deviation;
    *slowest = stalled ? next : found;
    return stalled;
}

static double deviation_or_nan(kg_variance variance) {
    return variance.freedom > 0 ? sqrt(variance.squares / variance.freedom) : NAN;
}

/* A lone baseline may have been lucky or slow, so the runs before it share in its level. */
static double take_level(kg_estimate *estimate, const double *logs, kg_columns columns) {
    if (columns.baseline > 1 || estimate->noise.history.freedom < KG_LEAST_HISTORY - 1)
        return (double)columns.baseline;
    kg_level level = kg_current_level(logs, columns.history + 1, kg_noise_deviation(&estimate->noise));
    estimate->before = exp(level.value);
    estimate->change = log(estimate->after) - level.value;
    estimate->unusual_baseline = level.last_was_lucky;
    estimate->noise.older_jobs = level.runs - 1;
    return level.runs;
}

static kg_estimate estimate_from(const kg_observed *row, const double *values, const kg_machine *machine,
                                 double prior, kg_bounds bounds) {
    kg_columns columns = machine->columns;
    size_t past = kg_candidate_start(columns);
    kg_estimate estimate = kg_plain_estimate(values, columns);
    estimate.z = bounds.z;
    estimate.noise = (kg_noise){prior, repeat_variance(values, columns)};
    kg_noise *noise = &estimate.noise;
    if (noise->repeats.freedom == 0)
        noise->repeats = row->repetitions;
    double baseline_runs = (double)columns.baseline, candidate_runs = (double)columns.candidate;
    if (columns.history && !isnan(estimate.change)) {
        double *logs = KG_NEW(double, past);
        for (size_t at = 0; at < past; at++)
            logs[at] = values[at] > 0 ? log(values[at]) : NAN;
        noise->history =
            kg_history_variance(logs, columns.baseline > 1 ? columns.history : past, columns.baseline);
        baseline_runs = take_level(&estimate, logs, columns);
        free(logs);
    }
    kg_margin_parts *parts = &estimate.parts;
    *parts = (kg_margin_parts){.resolution = row->resolution,
                               .deviation = kg_noise_deviation(noise),
                               .prior = prior,
                               .repeats = deviation_or_nan(noise->repeats),
                               .history = deviation_or_nan(noise->history),
                               .bound = kg_noise_bound(noise, bounds.z),
                               .weight = kg_noise_weight(noise, baseline_runs, candidate_runs)};
    parts->runs = parts->bound * parts->deviation * parts->weight;
    if (noise->history.freedom >= KG_LEAST_HISTORY - 1) {
        parts->spikes = machine->spike / sqrt(candidate_runs);
        if (noise->history.freedom >= kg_model()->prior_runs)
            estimate.usual = bounds.usual_z * fmax(parts->deviation, parts->history) * parts->weight;
        if (columns.candidate == 2 && values[past] > 0 && values[past + 1] > 0)
            parts->lone_run =
                kg_model()->lone_slow_run * log(estimate.after / fmin(values[past], values[past + 1]));
    }
    estimate.margin = kg_margin_of(parts);
    return estimate;
}

/* How much of the machine's movement this row follows, by least squares on the differences of neighbours. */
static double loading_of(const double *values, const double *machine, size_t past) {
    double belief = pow(kg_model()->loading, 2), products = belief, squares = belief;
    for (size_t at = 1; at < past; at++) {
        double moved = machine[at] - machine[at - 1];
        if (values[at] <= 0 || values[at - 1] <= 0 || isnan(moved))
            continue;
        products += moved * log(values[at] / values[at - 1]);
        squares += moved * moved;
    }
    return fmin(fmax(products / squares, 0), 2);
}

/* Every run is brought to the candidate's machine. Its change is then the effect alone. */
static kg_estimate against_controls(const kg_observed *row, double *values, const kg_machine *machine,
                                    kg_bounds bounds, double *shift) {
    kg_columns columns = machine->columns;
    size_t runs = kg_column_count(columns), past = kg_candidate_start(columns);
    double *logs = KG_NEW(double, runs);
    *shift = kg_machine_without(machine, row, logs);
    double loading = columns.history >= KG_LEAST_HISTORY ? loading_of(values, logs, past) : 1;
    double now = kg_mean(logs + past, columns.candidate);
    for (size_t at = 0; at < runs; at++)
        values[at] = isnan(logs[at]) ? 0 : values[at] * exp(loading * (now - logs[at]));
    free(logs);
    /* The others' median is itself uncertain. */
    double prior = kg_own_prior(row, machine) * sqrt(1 + 1 / (double)machine->count);
    return estimate_from(row, values, machine, prior, bounds);
}

static bool has_controls(const kg_observed *row, const kg_machine *machine) {
    /* One of two others that got faster passes for the machine, which looking again and again would find. */
    bool repeated = machine->columns.baseline > 1 && machine->columns.candidate > 1 && !machine->in_turns;
    return !row->apart && machine->count >= (repeated ? LEAST_REPEATED_CONTROLS : KG_LEAST_CONTROLS);
}

/* Where history vouches for the shift, it is taken out. Elsewhere the change stays as it was measured, and
 * the controls may only narrow its margin, which then holds their whole shift: they never make a flat row
 * look slower. */
static kg_estimate combine(kg_estimate alone, kg_estimate controlled, const kg_machine *machine,
                           double shift) {
    if (machine->cause == KG_SHIFT_USUAL && !machine->in_turns) {
        controlled.after = alone.after;
        controlled.before = alone.after / exp(controlled.change);
        controlled.unusual_baseline |= machine->unusual_baseline;
        controlled.change_from_baseline =
            machine->unusual_baseline ? alone.change_from_baseline : controlled.change_from_baseline;
        return controlled;
    }
    alone.drifted = machine->cause == KG_SHIFT_DRIFT;
    controlled.parts.machine = fabs(shift);
    if (alone.drifted || kg_margin_of(&controlled.parts) < alone.margin) {
        alone.parts = controlled.parts;
        alone.noise = controlled.noise;
        alone.margin = kg_margin_of(&alone.parts);
    }
    return alone;
}

kg_estimate kg_estimate_row(const kg_observed *row, const kg_machine *machine, kg_bounds bounds) {
    kg_columns columns = machine->columns;
    double *values = KG_NEW(double, kg_column_count(columns));
    memcpy(values, row->values, kg_column_count(columns) * sizeof *values);
    /* With history, the priors' scaling has seen the machine too. */
    double shared = row->prior.machine * (columns.history >= KG_LEAST_HISTORY ? machine->scaling : 1);
    double prior = kg_joint_deviation(shared, kg_own_prior(row, machine));
    unsigned stalled = tame_stalled_run(values, columns, columns.history, columns.baseline, prior);
    stalled += tame_stalled_run(values, columns, kg_candidate_start(columns), columns.candidate, prior);
    kg_estimate estimate = estimate_from(row, values, machine, prior, bounds);
    if (!isnan(estimate.change) && (has_controls(row, machine) || machine->cause == KG_SHIFT_DRIFT)) {
        double shift = 0;
        kg_estimate controlled = against_controls(row, values, machine, bounds, &shift);
        estimate = combine(estimate, controlled, machine, shift);
    }
    estimate.stalled_runs = stalled;
    free(values);
    return estimate;
}
