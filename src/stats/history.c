#include "stats/history.h"

#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "base/vec.h"
#include "stats/priors.h"

#define MEDIAN_DEVIATIONS 0.6745 /* the median distance of a normal value from its mean */
#define MOST_JUMPS 2             /* a slowdown and its revert; more of them are noise */
#define SPIKE_RUNS 2             /* what lasts longer was a change of level */
#define LEAST_JUMP 0.01

static size_t latest_values(const double *logs, size_t count, double *values) {
    size_t found = 0;
    for (size_t at = count; at-- > 0 && found < KG_MOST_HISTORY;)
        if (!isnan(logs[at]))
            values[found++] = logs[at];
    return found;
}

double kg_history_median(const double *logs, size_t count) {
    double values[KG_MOST_HISTORY];
    size_t found = latest_values(logs, count, values);
    return kg_median(values, found);
}

static int ascending(const void *a, const void *b) {
    return KG_ORDER(*(const double *)a, *(const double *)b);
}

kg_variance kg_history_variance(const double *logs, size_t count, size_t lag) {
    double gaps[KG_MOST_HISTORY];
    size_t found = latest_values(logs, count, gaps);
    lag = KG_MAX(KG_MIN(lag, found / KG_LEAST_HISTORY), 1);
    if (found <= lag + 1)
        return (kg_variance){0, 0};
    size_t kept = found - lag;
    for (size_t at = 0; at < kept; at++)
        gaps[at] = fabs(gaps[at] - gaps[at + lag]) / sqrt(2);
    kg_sort(gaps, kept, sizeof *gaps, ascending);
    size_t ordinary = kept > MOST_JUMPS ? kept - MOST_JUMPS : 1;
    double jump = fmax(kg_model()->jump * gaps[(ordinary - 1) / 2] / MEDIAN_DEVIATIONS, LEAST_JUMP);
    for (size_t jumps = lag * MOST_JUMPS; jumps && gaps[kept - 1] > jump; jumps--)
        kept--;
    kg_variance variance = {0, (double)kept / (double)lag};
    for (size_t at = 0; at < kept; at++)
        variance.squares += gaps[at] * gaps[at] / (double)lag;
    return variance;
}

static double least_of(const double *values, size_t first, size_t end) {
    double least = INFINITY;
    for (size_t at = first; at < end; at++)
        least = fmin(least, values[at]);
    return least;
}

size_t kg_history_spikes(const double *logs, size_t count, double *spikes) {
    double values[KG_MOST_HISTORY];
    size_t found = latest_values(logs, count, values), reach = SPIKE_RUNS, made = 0;
    for (size_t at = 1; at + 1 < found; at++) {
        double later = least_of(values, at - KG_MIN(at, reach), at);
        double earlier = least_of(values, at + 1, KG_MIN(at + 1 + reach, found));
        bool peak = values[at] > values[at - 1] && values[at] >= values[at + 1];
        spikes[made++] = peak ? values[at] - fmax(later, earlier) : 0;
    }
    return made;
}

/* `values` are newest first. Goes back until two runs in a row are off to one side. One alone is skipped. */
static kg_level latest_stretch(const double *values, size_t count, double reach) {
    double sum = values[0], runs = 1;
    for (size_t at = 1; at < count && runs < kg_model()->level_runs; at++) {
        double off = values[at] - sum / runs, allowed = reach * sqrt(1 + 1 / runs);
        if (fabs(off) <= allowed) {
            sum += values[at];
            runs++;
        } else if (at + 1 < count && copysign(1, off) * (values[at + 1] - sum / runs) > allowed) {
            break;
        }
    }
    return (kg_level){sum / runs, runs};
}

kg_level kg_current_level(const double *logs, size_t count, double deviation) {
    double values[KG_MOST_HISTORY] = {0}, reach = kg_model()->jump * deviation;
    size_t found = latest_values(logs, count, values);
    kg_level level = latest_stretch(values, found, reach);
    if (found <= KG_LEAST_HISTORY)
        return level;
    kg_level before = latest_stretch(values + 1, found - 1, reach);
    double off = values[0] - before.value, allowed = reach * sqrt(1 + 1 / before.runs);
    if (before.runs < 2 || off > allowed)
        return level;
    if (off < -allowed)
        return (kg_level){before.value, before.runs, true};
    double weight = fmax(1 / (before.runs + 1), off > 0 ? kg_model()->slow_baseline : 0);
    return (kg_level){before.value + weight * off, before.runs + 1};
}
