#include "cli/check_arguments.h"
#include "cli/options.h"

enum { MISSING_FAILS, MISSING_WARNS };

static const kg_option options[] = {
    {"baseline", "PATH...", KG_OPTION_PATHS, offsetof(kg_check_arguments, sides[KG_BASELINE]), NULL,
     "Runs of the code before the change."},
    {"candidate", "PATH...", KG_OPTION_PATHS, offsetof(kg_check_arguments, sides[KG_CANDIDATE]), NULL,
     "Runs of the code after it."},
    {"baseline-binary", "PATH...", KG_OPTION_PATHS, offsetof(kg_check_arguments, binaries[KG_BASELINE]), NULL,
     "The build that the baseline traced, or a snapshot of it. Causes then say whether a kernel's code "
     "changed."},
    {"candidate-binary", "PATH...", KG_OPTION_PATHS, offsetof(kg_check_arguments, binaries[KG_CANDIDATE]),
     NULL, "The build that the candidate traced."},
    {"pair-by-name", NULL, KG_OPTION_FLAG, offsetof(kg_check_arguments, pair_by_name), NULL,
     "The two sides hold different workloads. Pair them by file name, apart from the version."},
    {"baseline-dir", "DIR", KG_OPTION_PATH, offsetof(kg_check_arguments, stored), NULL,
     "Take the baselines of the policy's workloads from snapshots that `gate` stored. Each --history is "
     "then such a folder too."},
    {"if-missing", "fail|warn", KG_OPTION_CHOICE, offsetof(kg_check_arguments, if_missing), "fail",
     "When that folder has only some of the workloads: exit with 2, or judge those."},
    {0},
};

/* Why the paths given make no comparison, or NULL. */
static const char *usage_fault(const kg_check_arguments *given, const kg_strs *operands,
                               const kg_judge *judge) {
    size_t baseline = given->sides[KG_BASELINE].count, candidate = given->sides[KG_CANDIDATE].count,
           piped = 0;
    KG_EACH (path, judge->inputs)
        piped += kg_str_is(*path, "-");
    if (given->stored && (operands->count || baseline || candidate || given->pair_by_name))
        return "with --baseline-dir, the policy's workloads name the candidates; give no other paths";
    if (given->stored)
        return judge->policy->workloads.count ? NULL : "--baseline-dir needs a policy that lists workloads";
    if (operands->count && (baseline || candidate))
        return "give either two paths, or --baseline and --candidate";
    if (operands->count > 2)
        return "more than two paths; for repeat runs, use --baseline PATH... --candidate PATH...";
    if (operands->count == 1 || (baseline && !candidate))
        return "no candidate given";
    if (candidate && !baseline)
        return "no baseline given";
    if (piped > 1)
        return "standard input can be read only once";
    if (operands->count || baseline)
        return NULL;
    if (!judge->policy->workloads.count || given->pair_by_name)
        return "no baseline and no candidate given";
    return given->judge.history.count ? "give each workload its history in the policy, not with --history"
                                      : NULL;
}

static kg_judge judge_for(const kg_check_arguments *given, const kg_strs *operands) {
    kg_judge judge = {.arguments = &given->judge};
    const kg_strs *lists[] = {operands, &given->sides[KG_BASELINE], &given->sides[KG_CANDIDATE],
                              &given->binaries[KG_BASELINE], &given->binaries[KG_CANDIDATE]};
    for (size_t i = 0; i < KG_COUNT(lists); i++)
        KG_EACH (path, *lists[i])
            KG_PUSH(judge.inputs, *path);
    return judge;
}

static int run(const void *parsed, const kg_strs *operands, kg_error *err) {
    const kg_check_arguments *given = parsed;
    kg_judge judge = judge_for(given, operands);
    kg_status status = kg_judge_begin(&judge, err);
    const char *fault = status ? NULL : usage_fault(given, operands, &judge);
    if (fault)
        status = kg_fail_usage(err, "check", "%s", fault);
    kg_check_paths paths = {
        .roles = {given->sides[KG_BASELINE], given->sides[KG_CANDIDATE], given->judge.history},
        .binaries = {given->binaries[KG_BASELINE], given->binaries[KG_CANDIDATE]},
        .pair_by_name = given->pair_by_name,
        .stored = given->stored,
        .may_lack_workloads = given->if_missing == MISSING_WARNS,
        .policy_name = given->judge.policy_name};
    for (size_t side = 0; side < operands->count && !status; side++)
        paths.roles[side] = (kg_strs){.items = &operands->items[side], .count = 1};
    return kg_judge_finish(&judge, status ? status : kg_judge_paths(&judge, &paths, 0, err), err);
}

static void refuse(const void *given, const kg_strs *operands, const kg_error *err) {
    kg_judge judge = judge_for(given, operands);
    kg_error copy = *err;
    kg_judge_finish(&judge, err->code, &copy);
}

const kg_command kg_command_check = {
    .name = "check",
    .summary = "compare a candidate with a baseline, and fail on a regression",
    .usage = "check BASELINE CANDIDATE [options]\n"
             "check --baseline PATH... --candidate PATH... [--history PATH...] [options]\n"
             "check [--baseline-dir DIR] [options]",
    .details = "With no paths, it checks the workloads that the policy lists. Reports are written on every "
               "exit.",
    .examples = "kerngate check base.json.gz new.json.gz\n"
                "kerngate check base.json.gz new.json.gz --junit report.xml --markdown summary.md\n"
                "# Repeat runs settle what one run a side cannot\n"
                "kerngate check --baseline base/run*.json --candidate new/run*.json\n"
                "# v1/matmul_v1.data against v2/matmul_v2.data, and so on\n"
                "kerngate check v1/ v2/ --pair-by-name",
    .order = 10,
    .groups = {{options, 0}, KG_JUDGE_GROUPS(offsetof(kg_check_arguments, judge))},
    .arguments_size = sizeof(kg_check_arguments),
    .run = run,
    .refuse = refuse,
};
