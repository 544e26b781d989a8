/* Says how the verdict was reached, and what to do about it. */
#include <math.h>

#include "base/quantity.h"
#include "model/occupancy.h"
#include "report/check/parts.h"
#include "report/check/words.h"

typedef struct {
    kg_arena *arena;
    kg_workload *workload;
} teller;

KG_PRINTF(2, 3) static void tell(teller to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    KG_PUSH(to.workload->method, kg_arena_vprintf(to.arena, format, args));
    va_end(args);
}

static const char *plural(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static size_t runs_on(const kg_workload *workload, int side) {
    return workload->runs[side]->profiles.count;
}

static bool has_one_run_a_side(const kg_workload *workload) {
    return runs_on(workload, KG_BASELINE) + runs_on(workload, KG_CANDIDATE) == 2;
}

static void tell_sources(teller to) {
    const kg_workload *workload = to.workload;
    const kg_metric *metric = &workload->total.metric;
    if (!has_one_run_a_side(workload))
        tell(to, "Noise was measured on %zu baseline and %zu candidate runs.", runs_on(workload, KG_BASELINE),
             runs_on(workload, KG_CANDIDATE));
    else
        tell(to, "With one run a side, noise is estimated from %s%s and what such recordings usually show.",
             workload->how.has_controls
                 ? (metric->of_suite ? "the other benchmarks, " : "the other kernels, ")
                 : "",
             kg_counts_samples(metric) ? "the sample counts"
             : metric->of_suite        ? "the repetitions"
             : workload->how.stepped   ? "the steps"
                                       : "the launches");
    if (workload->history_count > 1)
        tell(to, "%zu older runs taught the noise%s.", workload->history_count,
             workload->how.levelled ? ", and share in the baseline's level" : "");
    else if (workload->history_count)
        tell(to, "One older run cannot show noise; history needs at least two.");
}

static void tell_noise(teller to) {
    const kg_method *how = &to.workload->how;
    tell_sources(to);
    if (how->contenders > 1)
        tell(to, "Intervals allow for judging %s rows at once.", kg_show_count(how->contenders).text);
    if (how->overlapped)
        tell(to, "For %s row%s, each run was held against those that met a like speed of the machine.",
             kg_show_count(how->overlapped).text, plural(how->overlapped, "s"));
    if (how->tick_ns > 1)
        tell(to, "Intervals allow for a clock that ticks every %s.", kg_show_time((double)how->tick_ns).text);
    if (how->shift_is_drift && fabs(how->shift_percent) > 1)
        tell(to,
             "%zu kernels moved together by %+.1f%% and no launch changed, which is put down to the machine.",
             how->controls, how->shift_percent);
    if (how->controls_same_code)
        tell(to, "%zu kernels whose code and launches did not change show the machine's noise%s.",
             how->controls,
             how->shift_is_removed
                 ? kg_arena_printf(to.arena,
                                   ", and its speed: the baseline's figures are scaled by their %+.1f%%",
                                   how->shift_percent)
                 : "");
    else if (how->shift_is_removed && fabs(how->shift_percent) > 1)
        tell(to,
             "The machine was %+.1f%% against the baseline's, as the history has seen it be; the baseline's "
             "figures are scaled to it.",
             how->shift_percent);
}

static void tell_scaling(teller to) {
    const kg_method *how = &to.workload->how;
    if (how->lengths[0] != how->lengths[1] && how->marked)
        tell(to, "The captures differ in length (%.0f and %.0f steps), and are compared per step.",
             how->lengths[0], how->lengths[1]);
    else if (how->lengths[0] != how->lengths[1])
        tell(to, "The captures differ in length, and are scaled to the baseline's by their launch counts.");
}

static void tell_set_aside(teller to) {
    const kg_set_aside *aside = &to.workload->how.set_aside;
    const struct {
        uint64_t count;
        const char *thing, *ending, *rest;
    } kinds[] = {
        {aside->warmup_steps, "warm-up step", "s", " of each run"},
        {aside->partial_steps, "empty or cut-off step", "s", ""},
        {aside->stray_launches, "launch", "es", " outside the steps"},
        {aside->cold_launches, "cold first launch", "es", ""},
        {aside->stalls, "stalled launch", "es", ""},
        {aside->stalled_runs, "stalled run", "s", " of a single kernel"},
    };
    for (size_t i = 0; i < KG_COUNT(kinds); i++)
        if (kinds[i].count)
            tell(to, "Set aside: %s %s%s%s.", kg_show_count(kinds[i].count).text, kinds[i].thing,
                 plural(kinds[i].count, kinds[i].ending), kinds[i].rest);
}

static bool any_row_has(const kg_workload *workload, kg_reason reason) {
    for (size_t i = 0; kg_judged_row(workload, i); i++)
        if (kg_judged_row(workload, i)->why.reason == reason)
            return true;
    return false;
}

static const char *advise_on_failure(const kg_workload *workload) {
    bool waivable = false;
    for (size_t i = 0; kg_judged_row(workload, i); i++)
        waivable |= kg_judged_row(workload, i)->verdict == KG_FAIL &&
                    !kg_is_broken_bound(kg_judged_row(workload, i)->why.reason);
    bool unchecked = has_one_run_a_side(workload) && workload->history_count < 2 &&
                     workload->total.metric.varies != KG_VARIES_NEVER;
    if (unchecked && (any_row_has(workload, KG_REASON_PAST_DRIFT) ||
                      (workload->how.controls < 2 && any_row_has(workload, KG_REASON_OVER_LIMIT))))
        return "With one run a side, a slower machine looks the same as slower code. If the code should not "
               "have slowed, repeat the runs: three a side, on one machine.";
    if (waivable && kg_compares_builds(workload))
        return "Fix the regression, or accept it with a waiver.";
    return waivable ? "Fix the regression, or accept it with a waiver or a new limit in the policy."
                    : "Fix the regression, or change its bound in the policy.";
}

/* For the open row that adds the most. */
static unsigned runs_needed(const kg_workload *workload) {
    KG_EACH (row, workload->rows)
        if (row->runs_needed)
            return row->runs_needed;
    return KG_MAX(workload->total.runs_needed, workload->step.runs_needed);
}

static const char *advise(kg_arena *arena, const kg_workload *workload) {
    if (workload->verdict == KG_FAIL)
        return advise_on_failure(workload);
    if (kg_is_missing_work(workload->total.why.reason))
        return "Check that the program ran to its end and that the capture is whole. If the work is meant to "
               "be "
               "gone, set limits.improvement to off for this change.";
    if (workload->total.why.reason == KG_REASON_KERNELS_VANISHED)
        return "Check that the build is whole. If the kernels are meant to be gone, set limits.improvement "
               "to off for this change.";
    if (any_row_has(workload, KG_REASON_MISSING_BENCHMARK))
        return "Run the missing benchmarks too. If they are meant to be gone, give them a rule with 'ignore: "
               "true'.";
    if (any_row_has(workload, KG_REASON_TIME_BOXED))
        return "Gate the harness's own results, or fix its iterations: --benchmark_min_time=1000x for Google "
               "Benchmark.";
    if (any_row_has(workload, KG_REASON_UNANSWERED_BOUND))
        return "Record what the bound needs, or correct it in the policy.";
    unsigned runs = runs_needed(workload);
    if (workload->verdict != KG_INCONCLUSIVE || !runs)
        return NULL;
    if (runs >= KG_MOST_RUNS_NEEDED)
        return "It would take 100 runs a side or more to settle. Use a quieter runner, or fit wider limits "
               "with kerngate calibrate.";
    return kg_arena_printf(arena, "Record %u runs a side%s to settle it; kerngate run does that.", runs,
                           workload->how.shift_is_drift ? " on one machine" : "");
}

void kg_word_workload(kg_arena *arena, kg_workload *workload) {
    teller to = {arena, workload};
    workload->total.reason = kg_reason_text(arena, workload, &workload->total.why);
    workload->step.reason = kg_reason_text(arena, workload, &workload->step.why);
    KG_EACH (row, workload->rows)
        row->reason = kg_reason_text(arena, workload, &row->why);
    if (kg_compares_builds(workload))
        tell(to,
             "Compiled figures are exact. Occupancy is theoretical, for blocks as large as the launch bound, "
             "or else of %d threads.",
             KG_USUAL_BLOCK_THREADS);
    else if (workload->total.metric.relative)
        tell(to, "The files hold shares without an event count, so only max_share rules apply.");
    else if (workload->how.weighed)
        tell_noise(to);
    else
        tell(to, "Noise is off: the limits apply to the plain totals.");
    if (workload->total.metric.of_suite)
        tell(to,
             "Each benchmark is judged alone, by its mean. The total is the geometric mean of %s, over those "
             "that both sides ran.",
             workload->total.metric.name.data);
    tell_scaling(to);
    tell_set_aside(to);
    workload->advice = advise(arena, workload);
}
