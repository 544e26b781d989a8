#include <math.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/rounds.h"
#include "cli/shell_line.h"
#include "io/process.h"
#include "report/document.h"
#include "report/inputs.h"

/* A pass is clear once no row of this share, in percent, can be slower by this many times its limit. */
#define NOTABLE_SHARE 1.0
#define RULED_OUT_LIMITS 2.0
/* On a shared processor, a neighbour slows all four runs of one side and none of the other's too often. */
enum { LEAST_ROUNDS_TO_FAIL_A_HOST = 8, MOST_RUNS = 1000 };

typedef struct {
    kg_round_plan plan;
    size_t min_runs, max_runs;
    double budget_seconds;
    kg_judge_arguments judge;
} arguments;

#define AT(field) offsetof(arguments, field)

static const kg_option options[] = {
    {"baseline-command", "COMMAND", KG_OPTION_TEXT, AT(plan.commands[KG_BASELINE]), NULL,
     "A shell command that records the code before the change, to {out}."},
    {"candidate-command", "COMMAND", KG_OPTION_TEXT, AT(plan.commands[KG_CANDIDATE]), NULL,
     "The same for the code after it."},
    {"min-runs", "N", KG_OPTION_COUNT, AT(min_runs), "4", "Runs a side before a clear verdict may stop it."},
    {"max-runs", "N", KG_OPTION_COUNT, AT(max_runs), "60", "The most runs a side."},
    {"time-budget", "TIME", KG_OPTION_DURATION, AT(budget_seconds), NULL,
     "Start no round that would end later than this, such as 10m."},
    {"timeout", "TIME", KG_OPTION_DURATION, AT(plan.timeout_seconds), NULL,
     "Stop a command that runs longer than this, and exit with 2."},
    {"keep", "DIR", KG_OPTION_PATH, AT(plan.keep), NULL,
     "Keep the recordings, in DIR/baseline and DIR/candidate."},
    {0},
};

static const char *usage_fault(const arguments *given, const kg_strs *operands) {
    static const char *const missing[] = {"no --baseline-command given", "no --candidate-command given"};
    static const char *const unmarked[] = {"--baseline-command has no {out} to write its recording to",
                                           "--candidate-command has no {out} to write its recording to"};
    if (operands->count)
        return "it takes no paths; put each command in quotes";
    for (int side = 0; side < KG_SIDES; side++) {
        if (!given->plan.commands[side])
            return missing[side];
        if (!strstr(given->plan.commands[side], KG_OUT_MARK))
            return unmarked[side];
    }
    return given->max_runs < 1 || given->max_runs > MOST_RUNS ? "--max-runs must be from 1 to 1000" : NULL;
}

/* After an even number of rounds, each side has gone first as often as the other. */
static bool may_stop_after(const arguments *given, size_t rounds) {
    return rounds == given->max_runs || (rounds >= given->min_runs && rounds % 2 == 0);
}

/* Every verdict that could end the run is a chance of a false alarm. */
static unsigned count_looks(const arguments *given) {
    unsigned looks = given->budget_seconds > 0;
    for (size_t rounds = 1; rounds <= given->max_runs; rounds++)
        looks += may_stop_after(given, rounds);
    return looks;
}

static bool is_in_doubt(const kg_row *row, double least_limit) {
    return row->gated && row->verdict == KG_PASS &&
           row->high_percent > RULED_OUT_LIMITS * fmax(row->limit_percent, least_limit);
}

/* A pass only says that no slowdown was shown, which few runs never do. */
static const kg_row *row_in_doubt(const kg_workload *workload, const kg_settings *settings) {
    KG_EACH (row, workload->rows)
        if (row->sides[KG_CANDIDATE].share_percent >= NOTABLE_SHARE && is_in_doubt(row, 1))
            return row;
    if (workload->has_step && is_in_doubt(&workload->step, 1))
        return &workload->step;
    return is_in_doubt(&workload->total, settings->limits.kernel) ? &workload->total : NULL;
}

static bool is_clear(const kg_result *result, size_t rounds, const kg_row *doubted) {
    const kg_workload *workload = result->workloads.items;
    bool on_host = workload->total.kind == KG_KIND_HOST ||
                   kg_counts_samples(&kg_origin_of(workload->runs[KG_BASELINE])->metric);
    if (result->verdict == KG_FAIL)
        return !on_host || rounds >= LEAST_ROUNDS_TO_FAIL_A_HOST;
    return result->verdict == KG_PASS && !doubted;
}

/* Why to stop, or NULL to go on. */
static const char *reason_to_stop(const arguments *given, size_t rounds, bool clear, double seconds) {
    if (clear && may_stop_after(given, rounds))
        return "the verdict was clear";
    if (rounds == given->max_runs)
        return "that is --max-runs";
    bool fits = seconds + seconds / (double)rounds <= given->budget_seconds;
    return given->budget_seconds > 0 && !fits ? "another would pass --time-budget" : NULL;
}

static void describe_stop(kg_judge *judge, size_t rounds, const char *reason, const kg_row *doubted) {
    kg_result *result = &judge->result;
    KG_PUSH(result->workloads.items->method,
            kg_arena_printf(&result->arena, "The two commands took turns, and stopped after %s: %s.",
                            kg_counted(&result->arena, rounds, "round"), reason));
    if (doubted && result->verdict == KG_PASS)
        kg_notes_add(
            &result->warnings, "unsettled",
            "the runs ended while %.*s could still be up to %.0f%% slower; more runs would narrow that",
            KG_FMT(doubted->name), doubted->high_percent);
    if (judge->policy->workloads.count)
        kg_notes_add(&result->warnings, "unused-workload",
                     "the policy's workloads were not checked, since commands were given");
}

static kg_status judge_rounds(const arguments *given, kg_rounds *rounds, kg_error *err) {
    kg_judge *judge = rounds->judge;
    kg_result *result = &judge->result;
    kg_comparison comparison = {
        .settings = &judge->policy->settings, .looks = count_looks(given), .in_turns = true};
    KG_TRY(
        kg_judge_load_history(judge, comparison.settings, &given->judge.history, &comparison.history, err));
    KG_TRY(kg_rounds_begin(rounds, err));
    comparison.baseline = rounds->sides[KG_BASELINE];
    comparison.candidate = rounds->sides[KG_CANDIDATE];
    double started = kg_steady_seconds();
    for (const char *reason = NULL; !reason;) {
        KG_TRY(kg_rounds_add(rounds, err));
        kg_result_clear(result);
        KG_TRY(kg_gate_workload(comparison, result, err));
        const kg_row *doubted = row_in_doubt(result->workloads.items, comparison.settings);
        bool clear = is_clear(result, rounds->count, doubted);
        double seconds = kg_steady_seconds() - started,
               change = result->workloads.items->total.change_percent;
        reason = reason_to_stop(given, rounds->count, clear, seconds);
        kg_say("round %zu of at most %zu, %.0f s in: %s%s", rounds->count, given->max_runs, seconds,
               isnan(change) ? "" : kg_arena_printf(&judge->arena, "total %+.1f%%, ", change),
               reason ? reason : "not settled yet");
        if (reason)
            describe_stop(judge, rounds->count, reason, doubted);
    }
    return KG_OK;
}

static int run(const void *parsed, const kg_strs *operands, kg_error *err) {
    const arguments *given = parsed;
    kg_judge judge = {.arguments = &given->judge};
    kg_rounds rounds = {&given->plan, &judge};
    const char *fault = usage_fault(given, operands);
    if (fault)
        kg_bad_usage(err, "run", "%s", fault);
    kg_status status = fault ? KG_ERR_USAGE : kg_judge_begin(&judge, err);
    status = status ? status : judge_rounds(given, &rounds, err);
    kg_rounds_end(&rounds);
    return kg_judge_finish(&judge, status, err);
}

static void refuse(const void *parsed, const kg_strs *operands, const kg_error *err) {
    (void)operands;
    kg_judge judge = {.arguments = &((const arguments *)parsed)->judge};
    kg_error copy = *err;
    kg_judge_finish(&judge, err->code, &copy);
}

const kg_command kg_command_run = {
    .name = "run",
    .summary = "measure both builds in turns, until the verdict is clear",
    .usage = "run --baseline-command COMMAND --candidate-command COMMAND [options]",
    .details =
        "Runs the two commands in rounds, each going first in every other one, so that a noisy machine slows "
        "both alike. Any profiler will do. {out} is a new path, which the command may make a file, a folder, "
        "or the start of its files' names.\n\n"
        "It stops at a clear verdict, at --max-runs or at --time-budget, and allows for having looked "
        "more than once. Reports and exit codes are those of check. A command that fails or times out, and "
        "an interrupt, are exit 2.",
    .examples = "kerngate run --baseline-command 'perf record -e cpu-clock:u -o {out} old/bench' \\\n"
                "    --candidate-command 'perf record -e cpu-clock:u -o {out} new/bench'\n"
                "# A profiler that writes a folder\n"
                "kerngate run --time-budget 10m --keep runs --junit report.xml \\\n"
                "    --baseline-command 'rocprofv3 --kernel-trace -d {out} -- old/app' \\\n"
                "    --candidate-command 'rocprofv3 --kernel-trace -d {out} -- new/app'",
    .order = 80,
    .groups = {{options, 0}, KG_JUDGE_GROUPS(AT(judge))},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = refuse,
};
