#include "cli/ci_job.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "io/output.h"
#include "library/baseline.h"

enum { MISSING_FAILS, MISSING_WARNS };

typedef struct {
    const char *artifact, *folder, *within, *branch, *commit, *policy, *target_policy, *notes;
    size_t history_count, most_commits;
    int if_missing;
    kg_history_flags history;
    kg_ci_flags ci;
} baseline_arguments;

static const kg_option options[] = {
    {"artifact", "NAME", KG_OPTION_TEXT, offsetof(baseline_arguments, artifact), NULL,
     "The artifact that holds the snapshot; on GitLab, the job that stores it."},
    {"output-dir", "DIR", KG_OPTION_PATH, offsetof(baseline_arguments, folder), NULL,
     "A new folder for its files, or one that an earlier call made."},
    {"within", "FOLDER", KG_OPTION_TEXT, offsetof(baseline_arguments, within), NULL,
     "Take only this folder of the artifact."},
    {"history-count", "N", KG_OPTION_COUNT, offsetof(baseline_arguments, history_count), "0",
     "Also bring the N snapshots before it, each into a folder under DIR/" KG_BASELINE_HISTORY_FOLDER "."},
    {"if-missing", "fail|warn", KG_OPTION_CHOICE, offsetof(baseline_arguments, if_missing), "fail",
     "If there never was a baseline: exit with 2, or say so and leave no DIR."},
    {"branch", "NAME", KG_OPTION_TEXT, offsetof(baseline_arguments, branch), NULL,
     "The target branch, in place of the job's."},
    {"commit", "SHA", KG_OPTION_TEXT, offsetof(baseline_arguments, commit), NULL,
     "The target's commit to start from, in place of the base of this change."},
    {"max-commits", "N", KG_OPTION_COUNT, offsetof(baseline_arguments, most_commits), "300",
     "How many commits to search."},
    {"policy", "FILE", KG_OPTION_PATH, offsetof(baseline_arguments, policy), NULL,
     "Say so when this change edits the policy at FILE."},
    {"target-policy", "FILE", KG_OPTION_PATH, offsetof(baseline_arguments, target_policy), NULL,
     "Write the target branch's version of that policy here."},
    {"notes", "FILE", KG_OPTION_PATH, offsetof(baseline_arguments, notes), "-",
     "Where to say which commit it took, and whether the policy changed."},
    {0},
};

static kg_status fetch_baseline(const baseline_arguments *args, kg_target *target, kg_error *err) {
    kg_baseline_request request = {.artifact = args->artifact,
                                   .within = args->within,
                                   .folder = args->folder,
                                   .history_branch = kg_chosen_history_branch(&args->history),
                                   .history_count = args->history_count,
                                   .most_commits = args->most_commits,
                                   .optional = args->if_missing == MISSING_WARNS};
    KG_TRY(kg_target_fetch_baseline(target, request, err));
    size_t count = target->baseline.runs.count;
    if (count && count <= args->history_count)
        kg_say("brought %zu of the %zu earlier snapshots%s", count - 1, args->history_count,
               target->forge->job_token && !request.history_branch && !target->baseline.complete
                   ? ": more history needs GITLAB_TOKEN"
                   : "");
    return KG_OK;
}

static kg_status fetch_all(const baseline_arguments *args, kg_ci_job *job, kg_target *target, kg_error *err) {
    KG_TRY(kg_ci_job_open(&args->ci, job, err));
    if (args->branch)
        job->change.target_branch = job->change.default_branch = args->branch;
    if (args->commit)
        job->change.base_commit = args->commit;
    KG_TRY(kg_target_find_base(target, err));
    if (args->commit)
        target->base.role = "the given commit";
    if (args->policy)
        KG_TRY(kg_target_compare_policy(target, args->policy, args->target_policy, err));
    if (args->artifact)
        KG_TRY(fetch_baseline(args, target, err));
    kg_buf notes = {0};
    kg_target_write_notes(target, &notes);
    kg_status status = kg_write_file(args->notes, kg_buf_str(&notes), err);
    kg_buf_free(&notes);
    return status;
}

static kg_status check_paths(const baseline_arguments *args, kg_error *err) {
    kg_str policy = kg_str_of(args->policy);
    kg_strs inputs = {.items = &policy, .count = args->policy != NULL};
    if (args->policy && args->folder && kg_is_within(args->policy, args->folder))
        return kg_fail(err, KG_ERR_USAGE, args->policy, KG_NOWHERE, "give --output-dir another folder",
                       "it is an input, and lies in the folder that would be replaced");
    KG_TRY(kg_check_output(args->notes, &inputs, err));
    return args->target_policy ? kg_check_output(args->target_policy, &inputs, err) : KG_OK;
}

static const char *usage_mistake(const baseline_arguments *args, const kg_strs *operands) {
    if (operands->count || !args->artifact != !args->folder || !(args->artifact || args->policy))
        return "give --artifact NAME and --output-dir DIR";
    if (args->artifact && (!*args->artifact || !*args->folder || !args->most_commits))
        return "--artifact, --output-dir and --max-commits cannot be empty or zero";
    if (args->target_policy && (!args->policy || kg_same_file(args->policy, args->target_policy)))
        return "--target-policy needs --policy, and a file of its own";
    if (args->policy && !kg_is_path_below(args->policy))
        return "--policy must be a path below the current folder, in the repository";
    return NULL;
}

static int run_baseline(const void *arguments, const kg_strs *operands, kg_error *err) {
    const char *mistake = usage_mistake(arguments, operands);
    if (mistake)
        return kg_bad_usage(err, "baseline", "%s", mistake);
    kg_ci_job job = {0};
    kg_target target = {&job.forge, &job.change};
    kg_status status = check_paths(arguments, err);
    status = status ? status : fetch_all(arguments, &job, &target, err);
    kg_target_free(&target);
    kg_ci_job_close(&job);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_baseline = {
    .name = "baseline",
    .summary = "fetch the target branch's snapshot from where CI stored it",
    .usage = "baseline --artifact NAME --output-dir DIR [--history-count N]\n"
             "baseline --policy FILE --target-policy FILE",
    .details = "Takes the snapshot of the commit that this change builds on, or of its nearest ancestor. It "
               "prints which, in sentences for `check --note`.",
    .examples = "kerngate baseline --artifact kerngate-baseline --output-dir base\n"
                "kerngate check base trace.json.gz\n"
                "# With five older snapshots, which show the runner's noise\n"
                "kerngate baseline --artifact kerngate-baseline --output-dir base --history-count 5\n"
                "kerngate check --baseline base --history base/.history/* --skip-bad-history --candidate "
                "trace.json.gz",
    .order = 90,
    .groups = {{options, 0},
               {kg_history_options, offsetof(baseline_arguments, history)},
               {kg_ci_options, offsetof(baseline_arguments, ci)}},
    .arguments_size = sizeof(baseline_arguments),
    .run = run_baseline,
};
