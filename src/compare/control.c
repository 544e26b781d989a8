#include "compare/control.h"

#include <math.h>

#include "base/select.h"
#include "compare/prior.h"

#define MOST_SAMPLING_ERROR 0.1 /* a row that is measured worse than this controls nothing */
#define SUBSTANTIAL 0.05        /* of the total */
/* Kernels move together when their scatter is under this part of their shift, and one that moved less than
 * this part stayed flat. */
#define TOGETHER (1.0 / 3)
/* Scatter about zero is noise, up to this many priors. Scatter about a shift may well be a change that hits
 * kernels by different amounts, and counts for less. */
#define MOST_WIDENING 4.0
#define MOST_SHIFTED_WIDENING 1.5

#define TELLING_LAUNCH_PRIOR 0.03 /* above the rest of a kernel's prior */
#define MOST_CALM 0.75

static double baseline_time(const kg_item *item) {
    return item->row.sides[KG_BASELINE].judged;
}

static bool has_same_calls(const kg_study *study, const kg_item *item) {
    return kg_counts_samples(&study->metric) ||
           kg_same_calls(item->calls[KG_BASELINE], item->calls[KG_CANDIDATE]);
}

static bool can_control(const kg_study *study, const kg_item *item) {
    if (!item->row.in_total || isnan(item->change) || item->impossible ||
        item->row.match > KG_MATCH_RENAMED || baseline_time(item) <= study->floor ||
        !has_same_calls(study, item))
        return false;
    for (size_t at = 0; at < kg_judged_runs(study); at++)
        if (item->values[at] <= 0)
            return false;
    if (kg_counts_samples(&study->metric))
        return 1 / sqrt(item->texture.launches) < MOST_SAMPLING_ERROR;
    return kg_is_benchmark(study) || (double)study->tick_ns < MOST_SAMPLING_ERROR * item->texture.duration;
}

static void choose_members(const kg_study *study, kg_control *control) {
    KG_EACH (item, study->items) {
        size_t count = control->count;
        if ((count == KG_MOST_CONTROLS &&
             baseline_time(item) <= baseline_time(control->members[count - 1])) ||
            !can_control(study, item))
            continue;
        size_t place = count < KG_MOST_CONTROLS ? control->count++ : count - 1;
        for (; place && baseline_time(control->members[place - 1]) < baseline_time(item); place--)
            control->members[place] = control->members[place - 1];
        control->members[place] = item;
    }
}

static double levels_without(const kg_study *study, const kg_control *control, const kg_item *item,
                             double *levels) {
    double values[KG_MOST_CONTROLS];
    size_t count = 0;
    for (size_t at = 0; at < kg_judged_runs(study); at++) {
        int side = at >= study->counts[KG_BASELINE];
        count = 0;
        for (size_t i = 0; i < control->count; i++)
            if (control->members[i] != item)
                values[count++] =
                    control->members[i]->values[at] / control->members[i]->row.sides[side].judged;
        levels[at] = count ? kg_median(values, count) : 1;
    }
    count = 0;
    for (size_t i = 0; i < control->count; i++)
        if (control->members[i] != item)
            values[count++] = control->members[i]->change;
    return kg_median(values, count);
}

double kg_control_levels(const kg_study *study, const kg_control *control, const kg_item *item,
                         double *levels) {
    for (size_t i = 0; i < control->count; i++)
        if (control->members[i] == item)
            return levels_without(study, control, item, levels);
    memcpy(levels, control->levels, kg_judged_runs(study) * sizeof *levels);
    return control->shift;
}

/* The members' scatter about `centre`, in units of what their priors expect. */
static double scatter_in_priors(const kg_study *study, const kg_control *control, double centre) {
    double runs = sqrt(1 / (double)study->counts[KG_BASELINE] + 1 / (double)study->counts[KG_CANDIDATE]);
    double values[KG_MOST_CONTROLS];
    for (size_t i = 0; i < control->count; i++)
        values[i] = (control->members[i]->change - centre) /
                    (runs * fmax(kg_prior_of(study, control->members[i]).own, 1e-6));
    return kg_two_sided_deviation(values, control->count, 0);
}

/* Devices differ fourfold in how much one launch varies. The members with few or short launches show whether
 * this one is calm. */
static double find_launch_calm(const kg_study *study, const kg_control *control) {
    double runs = sqrt(1 / (double)study->counts[KG_BASELINE] + 1 / (double)study->counts[KG_CANDIDATE]);
    double values[KG_MOST_CONTROLS];
    size_t count = 0;
    for (size_t i = 0; i < control->count; i++) {
        double prior = kg_launch_prior(study, control->members[i]);
        if (prior > TELLING_LAUNCH_PRIOR)
            values[count++] = fabs(control->members[i]->change - control->shift) / (runs * prior);
    }
    /* The upper quartile is 1.15 deviations. Doubling it allows for so few values. */
    return count < KG_LEAST_CONTROLS ? 0 : fmin(fmax(1 - 2 * kg_quantile(values, count, 0.75), 0), MOST_CALM);
}

static bool moved_together(const kg_study *study, const kg_control *control) {
    double values[KG_MOST_CONTROLS];
    for (size_t i = 0; i < control->count; i++)
        values[i] = control->members[i]->change;
    if (kg_robust_deviation(values, control->count) >= TOGETHER * fabs(control->shift))
        return false;
    KG_EACH (item, study->items) {
        double time = fmax(baseline_time(item), item->row.sides[KG_CANDIDATE].judged);
        if (!item->row.in_total || time < SUBSTANTIAL * baseline_time(&study->total))
            continue;
        if (isnan(item->change) || item->change / control->shift < TOGETHER || !item->same_launches ||
            !has_same_calls(study, item))
            return false;
    }
    return true;
}

void kg_control_find(kg_study *study, kg_control *control) {
    *control =
        (kg_control){.widening = 1, .levels = KG_ARENA_NEW(&study->scratch, double, study->runs.count)};
    choose_members(study, control);
    control->shift = levels_without(study, control, NULL, control->levels);
    double time = 0;
    for (size_t i = 0; i < control->count; i++) {
        control->unrest += baseline_time(control->members[i]) * control->members[i]->texture.unrest;
        time += baseline_time(control->members[i]);
    }
    control->unrest = time > 0 ? control->unrest / time : 0;
    if (control->count < KG_LEAST_CONTROLS)
        return;
    study->launch_calm = find_launch_calm(study, control);
    double scatter = fmax(fmin(scatter_in_priors(study, control, 0), MOST_WIDENING),
                          fmin(scatter_in_priors(study, control, control->shift), MOST_SHIFTED_WIDENING));
    control->widening = fmax(scatter, 1);
    control->together = moved_together(study, control);
}
