/* The words for each reason. */
#include <math.h>

#include "base/quantity.h"
#include "match/names.h"
#include "report/check/words.h"

enum { NAME_WIDTH = 60 };

/* A reason without words here has figures in them. */
static const struct {
    const char *code, *words;
} reasons[KG_REASON_COUNT] = {
    [KG_REASON_OVER_LIMIT] = {"over-limit", "over its limit, and clear of the noise"},
    [KG_REASON_OVER_LIMIT_UNWEIGHED] = {"over-limit", "over its limit"},
    [KG_REASON_PAST_DRIFT] =
        {"past-drift",
         "all kernels are slower, by more than limits.drift and the history put down to the machine"},
    [KG_REASON_SLOWER_PART] = {"slower-part"},
    [KG_REASON_SLOWER_SLICE] = {"slower-slice"},
    [KG_REASON_GRAPHS_LOST] = {"graphs-lost", "over its limit, and graphs were lost"},
    [KG_REASON_MAY_BE_WAITING] =
        {"may-be-waiting", "slower, or waiting longer for another rank; the traces of all ranks would tell"},
    [KG_REASON_RUNS_BESIDE_OTHERS] =
        {"runs-beside-others",
         "over its limit, but more kernels run side by side, and together they take no longer"},
    [KG_REASON_UNLIKE_STEPS] = {"unlike-steps"},
    [KG_REASON_WITHIN_NOISE] = {"within-noise", "over its limit, but within the noise"},
    [KG_REASON_MACHINE_DRIFT] = {"machine-drift", "over its limit, but the machine may have changed speed"},
    [KG_REASON_CAPTURE_ENDS] = {"capture-ends", "over its limit, but the captures end at different places"},
    [KG_REASON_CLOCK_TICK] = {"clock-tick", "over its limit, but within one tick of the clock a launch"},
    [KG_REASON_UNUSUAL_BASELINE] = {"unusual-baseline",
                                    "the baseline's run is unlike those before it, and the change is over "
                                    "its limit against only one of the two"},
    [KG_REASON_STALL_MAY_RECUR] = {"stall-may-recur"},
    [KG_REASON_IMPOSSIBLE_TIMES] = {"impossible-times", "its recorded durations cannot be true"},
    [KG_REASON_USUAL_NOISE] = {"usual-noise", "over its limit, but by no more than it usually varies"},
    [KG_REASON_UNDER_FLOOR] = {"under-floor", "over its limit, but adds less than the floor"},
    [KG_REASON_STALLS_SET_ASIDE] = {"stalls-set-aside", "stalled launches were set aside"},
    [KG_REASON_STEADY_WITNESS] = {"steady-witness"},
    [KG_REASON_TIME_BOXED] = {"time-boxed"},
    [KG_REASON_PINNED_TOTAL] = {"pinned-total",
                                "pinned while the shares moved, as under a time-boxed harness"},
    [KG_REASON_FEWER_ITERATIONS] = {"fewer-iterations",
                                    "its share fell, which fewer iterations would explain"},
    [KG_REASON_ROSE_FROM_ZERO] = {"rose-from-zero", "it was 0 in the baseline"},
    [KG_REASON_NEW_WORK] = {"new-work"},
    [KG_REASON_NEW_IRREGULAR] = {"new-irregular", "new, but too brief or too irregular to be sure of"},
    [KG_REASON_NEW_FOR_REMOVED] = {"new-for-removed", "new, but functions that are gone took as long"},
    [KG_REASON_NEW_BENCHMARK] = {"new-benchmark", "a new benchmark, with nothing to compare it to"},
    [KG_REASON_EMPTY_BASELINE] = {"empty-baseline", "the baseline took no time at all"},
    [KG_REASON_MISSING_BENCHMARK] = {"missing-benchmark", "the candidate did not run this benchmark"},
    [KG_REASON_NOW_IGNORED] = {"now-ignored"},
    [KG_REASON_WORK_VANISHED] = {"work-vanished"},
    [KG_REASON_ENDS_EARLY] = {"ends-early"},
    [KG_REASON_NEW_SPILL] = {"new-spill", "newly spills to scratch memory"},
    [KG_REASON_LARGER_SPILL] = {"larger-spill", "spills more"},
    [KG_REASON_LOWER_OCCUPANCY] = {"lower-occupancy", "its occupancy fell"},
    [KG_REASON_ARCH_DROPPED] = {"architecture-dropped"},
    [KG_REASON_ARCH_ADDED] = {"architecture-added"},
    [KG_REASON_LEFT_UNCOMPILED] = {"left-uncompiled",
                                   "it is gone, and more of the build is PTX or bitcode alone"},
    [KG_REASON_KERNELS_VANISHED] = {"kernels-vanished"},
    [KG_REASON_MIN_OCCUPANCY] = {"min-occupancy"},
    [KG_REASON_REQUIRED] = {"required", "required, but the candidate did not run it"},
    [KG_REASON_MAX_SHARE] = {"max-share"},
    [KG_REASON_BUDGET] = {"budget"},
    [KG_REASON_CALL_BUDGET] = {"call-budget"},
    [KG_REASON_MAX_CALLS] = {"max-calls"},
    [KG_REASON_MAX_REGISTERS] = {"max-registers"},
    [KG_REASON_MAX_SCRATCH] = {"max-scratch"},
    [KG_REASON_NO_VECTOR_CODE] = {"vectorised", "must be vectorised, but has no vector instruction"},
    [KG_REASON_VECTOR_CODE_IDLE] = {"vectorised",
                                    "must be vectorised, but its vector instructions do not run"},
    [KG_REASON_COUNTER] = {"counter"},
    [KG_REASON_UNANSWERED_BOUND] = {"unanswered-bound", "the files cannot answer one of its bounds"},
    [KG_REASON_WAIVED] = {"waived"},
    [KG_REASON_OVER_WAIVER] = {"over-waiver"},
    [KG_REASON_WAIVED_ROWS] = {"waived-rows", "within its limit without the waived rows"},
    [KG_REASON_IGNORED] = {"ignored", "ignored by a rule"},
    [KG_REASON_OUTSIDE_STEPS] = {"outside-steps", "ran only outside the judged steps"},
    [KG_REASON_SHARES_ONLY] = {"shares-only", "shares alone are gated only by max_share"},
    [KG_REASON_LIMIT_OFF] = {"limit-off"},
    [KG_REASON_NO_STEPS] = {"no-steps", "the runs have no steps of an undisturbed run in common"},
    [KG_REASON_NO_TIMESTAMPS] = {"no-timestamps", "the files have no timestamps"},
    [KG_REASON_NOTHING_JUDGED] = {"nothing-judged", "nothing was judged"},
};

const char *kg_reason_code(kg_reason reason) {
    return reasons[reason].code;
}

static const char *broken_bound(kg_arena *arena, const kg_workload *workload, const kg_why *why) {
    switch (why->reason) {
    case KG_REASON_MAX_SHARE:
        return kg_arena_printf(arena, "takes %.1f%% of the total, over its max_share of %g%%", why->figure,
                               why->bound);
    case KG_REASON_BUDGET:
        return kg_arena_printf(arena, "takes %s a %s, over its budget of %s", kg_show_time(why->figure).text,
                               workload->per, kg_show_time(why->bound).text);
    case KG_REASON_CALL_BUDGET:
        return kg_arena_printf(arena, "takes %s a launch, over its call_budget of %s",
                               kg_show_time(why->figure).text, kg_show_time(why->bound).text);
    case KG_REASON_MAX_CALLS:
        return kg_arena_printf(arena, "is launched %.10g times a %s, over its max_calls of %.10g",
                               round(why->figure * 100) / 100, workload->per, why->bound);
    case KG_REASON_MAX_REGISTERS:
        return kg_arena_printf(arena, "uses %.0f registers; max_registers is %.0f", why->figure, why->bound);
    case KG_REASON_MAX_SCRATCH:
        return kg_arena_printf(arena, "uses %.0f B of scratch memory; max_scratch is %.0f B", why->figure,
                               why->bound);
    case KG_REASON_MIN_OCCUPANCY:
        return kg_arena_printf(arena, "has an occupancy of %.4g%%; min_occupancy is %g%%", why->figure,
                               why->bound);
    case KG_REASON_COUNTER:
        return kg_arena_printf(arena, "%.*s; %s is %g%%", KG_FMT(why->subject),
                               why->figure > 0 ? "max_rise" : "max_fall", why->bound);
    default:
        return NULL;
    }
}

static kg_str short_name(kg_arena *arena, kg_str name) {
    kg_str shortened;
    kg_shorten_names(arena, &name, 1, NAME_WIDTH, &shortened);
    return shortened;
}

const char *kg_reason_text(kg_arena *arena, const kg_workload *workload, const kg_why *why) {
    if (why->reason == KG_REASON_PAST_DRIFT && workload->total.metric.of_suite)
        return "all benchmarks are worse, by more than limits.drift and the history put down to the machine";
    if (reasons[why->reason].words)
        return reasons[why->reason].words;
    switch (why->reason) {
    case KG_REASON_SLOWER_PART:
        return kg_arena_printf(arena, "%s is %.1f%% slower in the launches that did not change",
                               kg_arena_copy(arena, short_name(arena, why->subject)).data, why->figure);
    case KG_REASON_SLOWER_SLICE:
        return kg_arena_printf(arena, "%.1f%% slower in %.*s", why->figure, KG_FMT(why->subject));
    case KG_REASON_UNLIKE_STEPS:
        return kg_arena_printf(arena, "the runs have no %.*s steps of one size in common",
                               KG_FMT(why->subject));
    case KG_REASON_STALL_MAY_RECUR:
        return kg_arena_printf(
            arena, "a few slow launches make it %+.1f%%, and one run cannot tell a stall from work",
            why->figure);
    case KG_REASON_STEADY_WITNESS:
        return kg_arena_printf(
            arena, "over its limit, but %.*s stood still%s: the machine was busy, or the code now waits",
            KG_FMT(why->subject),
            isnan(why->figure) ? "" : kg_arena_printf(arena, " (%+.1f%%)", why->figure));
    case KG_REASON_TIME_BOXED:
        return kg_arena_printf(
            arena, "its share rose; if the functions that fell are unchanged, it is %+.0f%% an iteration",
            why->figure);
    case KG_REASON_NEW_WORK:
        return kg_arena_printf(arena, "new, and adds %.1f%% to the total", why->figure);
    case KG_REASON_WORK_VANISHED:
        return kg_arena_printf(
            arena, "work is missing: %.0f%% of the baseline's time is gone, with nothing in its place",
            why->figure);
    case KG_REASON_ENDS_EARLY:
        return kg_arena_printf(arena,
                               "work is missing: the candidate is the start of the baseline, without the "
                               "last %.3g%% of its launches",
                               why->figure);
    case KG_REASON_ARCH_DROPPED:
        return kg_arena_printf(arena, "no longer built for %.*s", KG_FMT(why->subject));
    case KG_REASON_ARCH_ADDED:
        return kg_arena_printf(arena, "newly built for %.*s", KG_FMT(why->subject));
    case KG_REASON_KERNELS_VANISHED:
        return kg_arena_printf(
            arena, "%.0f%% of the baseline's kernels are gone, with nothing in their place", why->figure);
    case KG_REASON_WAIVED:
        return kg_arena_printf(arena, "waived up to %g%%: %.*s", why->bound, KG_FMT(why->subject));
    case KG_REASON_OVER_WAIVER:
        return kg_arena_printf(arena, "over the %g%% that its waiver allows", why->bound);
    case KG_REASON_LIMIT_OFF:
        return why->subject.len ? kg_arena_printf(arena, "limits.%.*s is off", KG_FMT(why->subject))
                                : "its limit is off";
    default:
        return broken_bound(arena, workload, why);
    }
}
