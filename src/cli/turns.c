#include "cli/turns.h"

#include <math.h>

#include "analysis/turns/settled.h"
#include "cli/builds.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/shell_line.h"
#include "io/process.h"
#include "report/document.h"
#include "stats/stopping.h"

enum { MOST_RUNS = 1000 };

static const char *command_of(const kg_run_arguments *given, int side) {
    return given->plan.commands[side] ? given->plan.commands[side] : given->command;
}

static const char *usage_fault(const kg_run_arguments *given) {
    static const char *const missing[] = {"no --baseline-command given", "no --candidate-command given"};
    static const char *const unmarked[] = {"--baseline-command has no {out} to write its recording to",
                                           "--candidate-command has no {out} to write its recording to"};
    bool has_refs = given->refs[KG_BASELINE];
    if (!has_refs && (given->refs[KG_CANDIDATE] || given->build || given->command))
        return "--candidate-ref, --build and --command need --baseline-ref";
    for (int side = 0; side < KG_SIDES; side++) {
        if (!command_of(given, side))
            return has_refs ? "no --command given" : missing[side];
        if (!strstr(command_of(given, side), KG_OUT_MARK))
            return given->plan.commands[side] ? unmarked[side]
                                              : "--command has no {out} to write its recording to";
    }
    return given->max_runs < 1 || given->max_runs > MOST_RUNS ? "--max-runs must be from 1 to 1000" : NULL;
}

static kg_status build_refs(const kg_run_arguments *given, kg_builds *builds, kg_round_plan *plan,
                            kg_arena *arena, kg_notes *warnings, kg_error *err) {
    KG_TRY(kg_builds_open(builds, given->build, arena, err));
    for (int side = 0; side < KG_SIDES; side++)
        if (given->refs[side])
            KG_TRY(kg_resolve_ref(&builds->repository, given->refs[side], &plan->commits[side], err));
    /* The candidate is the likelier not to compile. */
    for (int side = KG_CANDIDATE; side >= KG_BASELINE; side--) {
        KG_TRY(kg_build_in(builds, (size_t)side, plan->commits[side], err));
        plan->labels[side] = given->refs[side] ? given->refs[side] : "the work tree";
    }
    plan->builds = builds;
    const char *baseline = plan->commits[KG_BASELINE];
    const char *base = kg_merge_base(&builds->repository, baseline,
                                     builds->sides[KG_CANDIDATE].worktree.parts.items->commit);
    if (kg_builds_have_same_files(builds))
        kg_notes_add(warnings, "same-files", "%s and %s have the same files", plan->labels[KG_BASELINE],
                     plan->labels[KG_CANDIDATE]);
    else if (base && strcmp(base, baseline) != 0)
        kg_notes_add(
            warnings, "baseline-ahead",
            "%s has commits that the candidate lacks, and they count as changes; --baseline-ref %.12s "
            "measures the branch alone",
            plan->labels[KG_BASELINE], base);
    return KG_OK;
}

static void describe_stop(kg_judge *judge, size_t rounds, const char *reason) {
    kg_result *result = &judge->result;
    KG_PUSH(result->workloads.items->method,
            kg_arena_printf(&result->arena, "The two commands took turns, and stopped after %s: %s.",
                            kg_counted(&result->arena, rounds, "round"), reason));
    const kg_row *unsettled = kg_unsettled_row(result->workloads.items, &judge->policy->settings, 1);
    if (unsettled && result->verdict == KG_PASS)
        kg_notes_add(&result->warnings, "unsettled",
                     "the runs ended while %.*s could still be up to %.0f%% worse; a larger --max-runs "
                     "would narrow that",
                     KG_FMT(unsettled->name), kg_worsening_of(unsettled).high);
    if (judge->policy->workloads.count)
        kg_notes_add(&result->warnings, "unused-workload",
                     "the policy's workloads were not checked, since commands were given");
}

/* Why no round may follow this one, or NULL. */
static const char *bound_reached(const kg_run_arguments *given, size_t rounds, double seconds) {
    if (rounds == given->max_runs)
        return "that is --max-runs";
    bool fits = seconds + seconds / (double)rounds <= given->budget_seconds;
    return given->budget_seconds > 0 && !fits ? "another would pass --time-budget" : NULL;
}

static kg_status judge_rounds(const kg_run_arguments *given, kg_rounds *rounds, kg_error *err) {
    kg_judge *judge = rounds->judge;
    kg_result *result = &judge->result;
    kg_comparison comparison = {.settings = &judge->policy->settings,
                                .looks = kg_count_looks(given->min_runs, given->max_runs) +
                                         (given->budget_seconds > 0),
                                .in_turns = true,
                                .by = (kg_row_key)given->judge.by};
    KG_TRY(
        kg_judge_load_history(judge, comparison.settings, &given->judge.history, &comparison.history, err));
    kg_notes_add_all(&rounds->warnings, &result->warnings);
    KG_TRY(kg_rounds_begin(rounds, err));
    comparison.baseline = rounds->sides[KG_BASELINE];
    comparison.candidate = rounds->sides[KG_CANDIDATE];
    double started = kg_steady_seconds();
    size_t look = kg_next_look(0, given->min_runs, given->max_runs);
    const char *reason = NULL;
    while (!reason) {
        KG_TRY(kg_rounds_add(rounds, err));
        double seconds = kg_steady_seconds() - started, change = NAN;
        reason = bound_reached(given, rounds->count, seconds);
        /* The first round decides nothing, but shows at once whether the sides can be compared. */
        if (reason || rounds->count == look || rounds->count == 1) {
            kg_result_clear(result);
            KG_TRY(kg_gate_workload(comparison, result, err));
            change = result->workloads.items->total.change_percent;
        }
        if (rounds->count == look) {
            static const char *const reasons[] = {
                [KG_CLEAR] = "the verdict was clear",
                [KG_FUTILE] = "the rounds that are left would not change the verdict"};
            kg_progress progress = kg_progress_of(result, comparison.settings, look, given->max_runs);
            reason = progress == KG_CLEAR || !reason ? reasons[progress] : reason;
            look = kg_next_look(look, given->min_runs, given->max_runs);
        }
        kg_say("round %zu of at most %zu, %.0f s in%s%s%s", rounds->count, given->max_runs, seconds,
               isnan(change) ? "" : kg_arena_printf(&judge->arena, ", total %+.1f%%", change),
               reason ? ": " : "", reason ? reason : "");
    }
    describe_stop(judge, rounds->count, reason);
    kg_notes_add_all(&result->warnings, &rounds->warnings);
    return KG_OK;
}

kg_status kg_run_in_turns(const kg_run_arguments *given, kg_judge *judge, kg_error *err) {
    const char *fault = usage_fault(given);
    if (fault)
        return kg_fail_usage(err, "run", "%s", fault);
    kg_round_plan plan = given->plan;
    for (int side = 0; side < KG_SIDES; side++)
        plan.commands[side] = command_of(given, side);
    kg_builds builds = {0};
    kg_rounds rounds = {&plan, judge};
    kg_status status = given->refs[KG_BASELINE]
                           ? build_refs(given, &builds, &plan, &judge->arena, &rounds.warnings, err)
                           : KG_OK;
    status = status ? status : judge_rounds(given, &rounds, err);
    kg_rounds_end(&rounds);
    kg_builds_close(&builds);
    return status;
}
