/* Says how the verdict was reached, and what to do about it. */
#include <math.h>

#include "base/quantity.h"
#include "compare/control.h"

static void tell(kg_study *study, const char *format, ...) KG_PRINTF(2, 3);
static void tell(kg_study *study, const char *format, ...) {
    va_list args;
    va_start(args, format);
    KG_PUSH(study->workload->method, kg_arena_vprintf(&study->result->arena, format, args));
    va_end(args);
}

static const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static void tell_noise(kg_study *study) {
    size_t history = study->workload->history_count;
    if (kg_judged_runs(study) > 2)
        tell(study, "Noise was measured on %zu baseline and %zu candidate runs.", study->counts[KG_BASELINE],
             study->counts[KG_CANDIDATE]);
    else
        tell(study,
             "With one run a side, noise is estimated from %s%s and what such recordings usually show.",
             study->controls >= KG_LEAST_CONTROLS ? "the other kernels, " : "",
             kg_counts_samples(&study->metric) ? "the sample counts"
             : kg_is_benchmark(study)          ? "the repetitions"
             : study->stepped                  ? "the steps"
                                               : "the launches");
    if (history > 1)
        tell(study, "%zu older runs taught the noise, but not the level.", history);
    else if (history)
        tell(study, "One older run cannot show noise; history needs at least two.");
    if (study->contenders > 1)
        tell(study, "Intervals allow for judging %s rows at once.", kg_show_count(study->contenders).text);
    if (study->overlapped)
        tell(study, "For %s row%s, each run was held against those that met a like speed of the machine.",
             kg_show_count(study->overlapped).text, plural(study->overlapped, "s"));
    if (study->tick_ns > 1 && kg_has_launch_times(study))
        tell(study, "Intervals allow for a clock that ticks every %s.",
             kg_show_time((double)study->tick_ns).text);
    if (study->drift && fabs(study->shift) > 0.01)
        tell(study,
             "%zu kernels moved together by %+.1f%% and no launch changed, which is put down to the machine.",
             study->controls, 100 * expm1(study->shift));
}

static void tell_scaling(kg_study *study) {
    if (!study->lengths_differ)
        return;
    double first = study->runs.items[0].all_steps, other = first;
    for (size_t at = 1; at < kg_judged_runs(study); at++)
        other = study->runs.items[at].all_steps != first ? study->runs.items[at].all_steps : other;
    if (study->marked) {
        tell(study, "The captures differ in length (%.0f and %.0f steps), and are compared per step.", first,
             other);
        return;
    }
    tell(study, "The captures differ in length, and are scaled to the baseline's by their launch counts.");
    kg_notes_add(
        &study->result->warnings, "scaled",
        "one capture repeats its launches %.3g times as often as the baseline, and was scaled to match; "
        "if more launches should fail, mark the program's steps or set 'noise: off'",
        other / first);
}

static void tell_set_aside(kg_study *study) {
    const struct {
        uint64_t count;
        const char *thing, *ending, *rest;
    } kinds[] = {
        {study->warmup_steps, "warm-up step", "s", " of each run"},
        {study->partial_steps, "empty or cut-off step", "s", ""},
        {study->stray_launches, "launch", "es", " outside the steps"},
        {study->cold_launches, "cold first launch", "es", ""},
        {study->stalls, "stalled launch", "es", ""},
        {study->stalled_runs, "stalled run", "s", " of a single kernel"},
    };
    for (size_t i = 0; i < KG_COUNT(kinds); i++)
        if (kinds[i].count)
            tell(study, "Set aside: %s %s%s%s.", kg_show_count(kinds[i].count).text, kinds[i].thing,
                 plural(kinds[i].count, kinds[i].ending), kinds[i].rest);
}

static const char *advise(kg_study *study) {
    unsigned runs = 0;
    double largest_gain = 0;
    bool timing_failed = study->total.row.verdict == KG_FAIL, unanswered = false;
    bool waivable = !isnan(study->total.row.waiver_percent);
    KG_EACH (item, study->items) {
        double gain = item->row.sides[KG_CANDIDATE].judged - item->row.sides[KG_BASELINE].judged;
        if (item->row.runs_needed && gain > largest_gain) {
            runs = item->row.runs_needed;
            largest_gain = gain;
        }
        waivable |= !isnan(item->row.waiver_percent);
        timing_failed |= !isnan(item->row.waiver_percent) && item->change > item->margin;
        unanswered |= item->unanswered;
    }
    runs = runs ? runs : KG_MAX(study->total.row.runs_needed, study->step.row.runs_needed);
    bool unchecked =
        kg_judged_runs(study) == 2 && study->workload->history_count < 2 && study->settings->noise;
    if (study->workload->verdict == KG_FAIL && timing_failed && unchecked &&
        (study->controls < 2 || study->past_drift))
        return "With one run a side, a slower machine looks the same as slower code. If the code should not "
               "have slowed, repeat the runs: three a side, on one machine.";
    if (study->workload->verdict == KG_FAIL)
        return waivable ? "Fix the regression, or accept it with a waiver or a new limit in the policy."
                        : "Fix the regression, or change its bound in the policy.";
    if (unanswered)
        return "Record what the bound needs, or correct it in the policy.";
    if (study->workload->verdict != KG_INCONCLUSIVE || !runs)
        return NULL;
    if (runs >= KG_MOST_RUNS_NEEDED)
        return "It would take 100 runs a side or more to settle. Use a quieter runner, or fit wider limits "
               "with kerngate calibrate.";
    return kg_arena_printf(&study->result->arena,
                           "Record %u runs a side%s to settle it; kerngate run does that.", runs,
                           study->drift ? " on one machine" : "");
}

void kg_describe_method(kg_study *study) {
    if (study->metric.relative)
        tell(study, "The files hold shares without an event count, so only max_share rules apply.");
    else if (study->settings->noise)
        tell_noise(study);
    else
        tell(study, "Noise is off: the limits apply to the plain totals.");
    tell_scaling(study);
    tell_set_aside(study);
    study->workload->advice = advise(study);
}
