#include "cli/bisect/hunt.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/policy_file.h"
#include "cli/shell_line.h"
#include "report/bisect/bisect.h"

enum { LEAST_RUNS = 4, MOST_RUNS = 1000, EXIT_FOUND = 0, EXIT_NOT_FOUND = 1 };

typedef struct {
    const char *build, *command, *kernel;
    size_t max_runs;
    double timeout_seconds;
    bool restart;
    kg_judge_arguments judge;
} arguments;

#define AT(field) offsetof(arguments, field)

static const kg_option options[] = {
    {"build", "COMMAND", KG_OPTION_TEXT, AT(build), NULL,
     "A shell command that builds a commit, in a worktree."},
    {"command", "COMMAND", KG_OPTION_TEXT, AT(command), NULL, "A shell command that records it, to {out}."},
    {"kernel", "PATTERN", KG_OPTION_TEXT, AT(kernel), NULL,
     "Follow a kernel that fits this, even under its limit. Default: the worst that fails."},
    {"max-runs", "N", KG_OPTION_COUNT, AT(max_runs), "60", "The most runs of a commit, for one decision."},
    {"timeout", "TIME", KG_OPTION_DURATION, AT(timeout_seconds), NULL,
     "Stop a recording that takes longer than this."},
    {"restart", NULL, KG_OPTION_FLAG, AT(restart), NULL, "Drop the runs of a search that was interrupted."},
    {"policy", "FILE", KG_OPTION_PATH, AT(judge.policy), NULL, KG_POLICY_HELP},
    {"markdown", "FILE", KG_OPTION_PATH, AT(judge.outputs.paths[KG_FORMAT_MARKDOWN]), NULL,
     "Write the summary as Markdown."},
    {"json", "FILE", KG_OPTION_PATH, AT(judge.outputs.paths[KG_FORMAT_JSON]), NULL,
     "Write the commit, those that were tried, and the report of check, as JSON."},
    {0},
};

static const char *usage_fault(const arguments *given, const kg_strs *operands) {
    if (operands->count != 2)
        return "it takes two refs, the good one first; put each command in quotes";
    if (!given->command)
        return "no --command given";
    if (!strstr(given->command, KG_OUT_MARK))
        return "--command has no {out} to write its recording to";
    return given->max_runs < LEAST_RUNS || given->max_runs > MOST_RUNS ? "--max-runs must be from 4 to 1000"
                                                                       : NULL;
}

static kg_status choose_ends(kg_lab *lab, const char *good_ref, const char *bad_ref, kg_error *err) {
    const kg_repository *repository = &lab->builds.repository;
    const char *good, *bad;
    KG_TRY(kg_resolve_ref(repository, good_ref, &good, err));
    KG_TRY(kg_resolve_ref(repository, bad_ref, &bad, err));
    const char *base = kg_merge_base(repository, good, bad);
    if (!base)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE,
                       repository->shallow ? "run `git fetch --unshallow`"
                                           : "give a good commit from the bad one's history",
                       "%s no history that joins %s to %s",
                       repository->shallow ? "this shallow clone has" : "there is", good_ref, bad_ref);
    if (strcmp(base, bad) == 0)
        return kg_fail(err, KG_ERR_USAGE, NULL, KG_NOWHERE, "give the older, faster commit first",
                       strcmp(good, bad) ? "%s is newer than %s" : "%s and %s are the same commit", good_ref,
                       bad_ref);
    if (strcmp(base, good) != 0)
        kg_say("%s is not in the history of %s, so their merge base %.12s stands for it", good_ref, bad_ref,
               base);
    lab->bisection.good = kg_lab_commit(lab, base);
    lab->bisection.bad = kg_lab_commit(lab, bad);
    return KG_OK;
}

static kg_status bisect(const arguments *given, const kg_strs *operands, kg_lab *lab, kg_error *err) {
    const char *fault = usage_fault(given, operands);
    if (fault)
        return kg_fail_usage(err, "bisect", "%s", fault);
    KG_TRY(kg_judge_begin(lab->judge, err));
    KG_TRY(kg_lab_open(lab, err));
    KG_TRY(choose_ends(lab, operands->items[0].data, operands->items[1].data, err));
    KG_TRY(kg_lab_resume(lab, given->restart, err));
    return kg_hunt(lab, given->kernel, given->max_runs, err);
}

static int run(const void *parsed, const kg_strs *operands, kg_error *err) {
    const arguments *given = parsed;
    kg_judge judge = {.arguments = &given->judge, .report = &kg_bisect_report};
    kg_lab lab = {&judge, given->build, given->command, given->timeout_seconds};
    judge.subject = &lab.bisection;
    kg_judge_finish(&judge, bisect(given, operands, &lab, err), err);
    int code = kg_found_first_bad(&lab.bisection) ? EXIT_FOUND : EXIT_NOT_FOUND;
    kg_lab_close(&lab, !err->code);
    return err->code ? KG_EXIT_ERROR : code;
}

static void refuse(const void *parsed, const kg_strs *operands, const kg_error *err) {
    (void)operands;
    kg_judge judge = {.arguments = &((const arguments *)parsed)->judge};
    kg_error copy = *err;
    kg_judge_finish(&judge, err->code, &copy);
}

const kg_command kg_command_bisect = {
    .name = "bisect",
    .summary = "find the commit behind a slowdown, on a noisy machine",
    .usage = "bisect GOOD BAD [--build COMMAND] --command COMMAND [options]",
    .details = "It skips commits that do not build or run, and follows merges. After an interrupt, the same "
               "command line resumes. It exits with 0 when it found the commit, 1 when it did not, and 2 on "
               "an error.",
    .examples = "kerngate bisect v1.0 main --build make --command 'perf record -o {out} ./bench'",
    .order = 82,
    .groups = {{options, 0}, {kg_input_options, AT(judge.input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = refuse,
};
