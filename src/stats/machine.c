#include "stats/machine.h"

#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "stats/history.h"
#include "stats/margin.h"

/* Rows move together when their scatter is under this part of their shift. */
#define TOGETHER (1.0 / 3)
/* Scatter about a shift may well be a change that hits rows by different amounts, so it scales less. */
#define MOST_SHIFTED_SCALING 1.5
#define TELLING_LAUNCH_PRIOR 0.03 /* above the rest of a kernel's prior */
#define AVERAGED_LAUNCHES 0.01
#define SPIKE_QUANTILE 0.997 /* of all rows' runs, so that one reverted change is not enough */
#define USUAL_DEVIATIONS 3

static double side_log(const double *values, size_t count) {
    return log(kg_mean(values, count));
}

/* Each control is measured from its side's mean, so that its own change does not count. */
static void find_logs(const kg_machine *machine, const kg_observed *without, double *logs) {
    kg_columns columns = machine->columns;
    size_t start = kg_candidate_start(columns), runs = kg_column_count(columns), count = 0;
    const double *values[KG_MOST_CONTROLS];
    double centres[KG_MOST_CONTROLS], changes[KG_MOST_CONTROLS], offsets[KG_MOST_CONTROLS];
    for (size_t i = 0; i < machine->count; i++) {
        if (machine->controls[i] == without)
            continue;
        values[count] = machine->controls[i]->values;
        centres[count] = side_log(values[count] + columns.history, columns.baseline);
        changes[count++] = machine->changes[i];
    }
    memcpy(offsets, changes, count * sizeof *offsets);
    double shift = kg_median(offsets, count);
    for (size_t at = 0; at < runs; at++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (values[i][at] > 0)
                offsets[found++] = log(values[i][at]) - centres[i] - (at < start ? 0 : changes[i] - shift);
        logs[at] = found ? kg_median(offsets, found) : NAN;
    }
}

/* The baseline is one noisy run, so once the machine's part is known, the past gives better centres. */
static void refine_logs(const kg_machine *machine, double *logs) {
    size_t start = kg_candidate_start(machine->columns);
    double centres[KG_MOST_CONTROLS], offsets[KG_MOST_CONTROLS + KG_MOST_HISTORY];
    for (size_t i = 0; i < machine->count; i++) {
        const double *values = machine->controls[i]->values;
        size_t found = 0;
        for (size_t at = start; at-- > 0 && (double)found < kg_model()->level_runs;)
            if (values[at] > 0)
                offsets[found++] = log(values[at]) - logs[at];
        centres[i] = kg_median(offsets, found);
    }
    for (size_t at = 0; at < kg_column_count(machine->columns); at++) {
        size_t found = 0;
        for (size_t i = 0; i < machine->count; i++)
            if (machine->controls[i]->values[at] > 0)
                offsets[found++] = log(machine->controls[i]->values[at]) - centres[i];
        logs[at] = found ? kg_median(offsets, found) : NAN;
    }
}

static bool has_history(const kg_machine *machine) {
    return machine->columns.history >= KG_LEAST_HISTORY;
}

double kg_machine_without(const kg_machine *machine, const kg_observed *row, double *logs) {
    double changes[KG_MOST_CONTROLS];
    size_t count = 0;
    for (size_t i = 0; i < machine->count; i++)
        if (machine->controls[i] != row)
            changes[count++] = machine->changes[i];
    if (count == machine->count || has_history(machine)) {
        memcpy(logs, machine->logs, kg_column_count(machine->columns) * sizeof *logs);
        return machine->shift;
    }
    find_logs(machine, row, logs);
    return kg_median(changes, count);
}

double kg_own_prior(const kg_observed *row, const kg_machine *machine) {
    double sampling = kg_joint_deviation(machine->launch_scaling * row->launch_prior, row->sampling);
    /* A calibrated figure already holds the sampling error, unless this run shows worse. */
    if (row->calibrated)
        return fmax(row->prior.own, sampling);
    return machine->scaling * kg_joint_deviation(row->prior.own, sampling);
}

static double change_weight(kg_columns columns) {
    return sqrt(1 / (double)columns.baseline + 1 / (double)columns.candidate);
}

/* The controls' scatter about `centre`, in units of what their priors expect. */
static double scatter_in_priors(const kg_machine *machine, double centre) {
    double values[KG_MOST_CONTROLS];
    for (size_t i = 0; i < machine->count; i++)
        values[i] =
            (machine->changes[i] - centre) /
            (change_weight(machine->columns) * fmax(kg_own_prior(machine->controls[i], machine), 1e-6));
    return kg_two_sided_deviation(values, machine->count, 0);
}

/* Devices differ fourfold in how much one launch varies. The controls with few or short launches show it. */
static double find_launch_scaling(const kg_machine *machine) {
    double values[KG_MOST_CONTROLS];
    size_t count = 0;
    for (size_t i = 0; i < machine->count; i++)
        if (machine->controls[i]->launch_prior > TELLING_LAUNCH_PRIOR)
            values[count++] = fabs(machine->changes[i] - machine->shift) /
                              (change_weight(machine->columns) * machine->controls[i]->launch_prior);
    if (count < KG_LEAST_CONTROLS)
        return 1;
    /* The upper quartile is 1.15 deviations. Doubling it allows for so few values. */
    return fmin(fmax(2 * kg_quantile(values, count, 0.75), kg_model()->least_launch_scaling), 1);
}

static void scale_by_scatter(kg_machine *machine) {
    machine->launch_scaling = find_launch_scaling(machine);
    double scatter = fmax(scatter_in_priors(machine, 0),
                          fmin(scatter_in_priors(machine, machine->shift), MOST_SHIFTED_SCALING));
    machine->scaling = fmin(fmax(scatter, 1), kg_model()->most_scaling);
}

/* What the controls' own histories show, against their priors, holds for any row here. */
static void scale_by_history(kg_machine *machine) {
    size_t past = kg_candidate_start(machine->columns);
    double ratios[KG_MOST_CONTROLS], freedom = 0, *logs = KG_NEW(double, past);
    bool controlled = machine->count >= KG_LEAST_CONTROLS;
    double *spikes = KG_NEW(double, machine->count *KG_MOST_HISTORY);
    size_t spike_count = 0;
    for (size_t i = 0; i < machine->count; i++) {
        const kg_observed *row = machine->controls[i];
        for (size_t at = 0; at < past; at++)
            logs[at] =
                row->values[at] > 0 ? log(row->values[at]) - (controlled ? machine->logs[at] : 0) : NAN;
        kg_variance seen = kg_history_variance(logs, past, machine->columns.baseline);
        double prior = kg_joint_deviation(kg_own_prior(row, machine), controlled ? 0 : row->prior.machine);
        ratios[i] = seen.freedom > 0 && prior > 0 ? seen.squares / seen.freedom / (prior * prior) : 1;
        freedom += seen.freedom;
        /* A spike in a row of few launches is one launch's, and says nothing about the machine. */
        if (row->launch_prior < AVERAGED_LAUNCHES)
            spike_count += kg_history_spikes(logs, past, spikes + spike_count);
    }
    if (controlled)
        machine->spike = fmin(kg_model()->spike_factor * kg_quantile(spikes, spike_count, SPIKE_QUANTILE),
                              kg_model()->most_spike);
    free(spikes);
    free(logs);
    /* The prior is weighed again for each row, so here it gets half. */
    double weight = kg_model()->prior_runs / 2;
    machine->scaling = sqrt((weight + freedom * kg_median(ratios, machine->count)) / (weight + freedom));
}

/* A shift is usual when the candidate met the baseline's machine, or one like those before. */
static void hold_against_history(kg_machine *machine) {
    kg_columns columns = machine->columns;
    size_t past = kg_candidate_start(columns);
    kg_variance seen = kg_history_variance(machine->logs, past, columns.baseline);
    double deviation = sqrt(seen.squares / fmax(seen.freedom, 1));
    double reach = fmax(USUAL_DEVIATIONS * deviation, kg_model()->device.machine / 2);
    double now = kg_mean(machine->logs + past, columns.candidate),
           usual = kg_history_median(machine->logs, past);
    double baseline = kg_mean(machine->logs + columns.history, columns.baseline);
    machine->shift = now - kg_current_level(machine->logs, past, reach / USUAL_DEVIATIONS).value;
    bool as_before = fabs(machine->shift) <= reach || fabs(now - baseline) <= reach;
    machine->unusual_baseline = !as_before && fabs(now - usual) <= reach;
    if (as_before || machine->unusual_baseline)
        machine->cause = KG_SHIFT_USUAL;
}

kg_machine kg_machine_of(const kg_observed *const *controls, size_t count, kg_columns columns,
                         bool in_turns) {
    kg_machine machine = {columns,
                          .count = KG_MIN(count, KG_MOST_CONTROLS),
                          .in_turns = in_turns,
                          .scaling = 1,
                          .launch_scaling = 1,
                          .logs = KG_NEW(double, kg_column_count(columns))};
    double changes[KG_MOST_CONTROLS];
    for (size_t i = 0; i < machine.count; i++) {
        const double *values = controls[i]->values;
        machine.controls[i] = controls[i];
        machine.changes[i] = changes[i] = side_log(values + kg_candidate_start(columns), columns.candidate) -
                                          side_log(values + columns.history, columns.baseline);
    }
    machine.shift = kg_median(changes, machine.count);
    find_logs(&machine, NULL, machine.logs);
    bool controlled = machine.count >= KG_LEAST_CONTROLS;
    if (controlled && has_history(&machine)) {
        refine_logs(&machine, machine.logs);
        hold_against_history(&machine);
    }
    if (has_history(&machine))
        scale_by_history(&machine);
    else if (controlled)
        scale_by_scatter(&machine);
    machine.together =
        controlled && kg_robust_deviation(changes, machine.count) < TOGETHER * fabs(machine.shift);
    return machine;
}

void kg_explain_shift(kg_machine *machine, double limit, bool same_work) {
    kg_columns columns = machine->columns;
    /* Repeat runs on both sides that agree on a shift have shown that it is no chance. */
    if (machine->cause == KG_SHIFT_USUAL || !machine->together || !same_work ||
        (columns.baseline > 1 && columns.candidate > 1))
        return;
    /* The longer a machine has not done a thing, the less it is believed to. */
    double reach = limit * kg_model()->drift_runs / (kg_model()->drift_runs + (double)columns.history);
    if (fabs(machine->shift) <= reach)
        machine->cause = KG_SHIFT_DRIFT;
    else if (machine->shift > 0)
        machine->cause = KG_SHIFT_PAST_DRIFT;
}

void kg_machine_free(kg_machine *machine) {
    free(machine->logs);
}
