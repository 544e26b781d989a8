#include <unistd.h>

#include "base/number.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/policy_file.h"
#include "library/snapshot.h"

typedef struct {
    const char *output, *policy, *workload, *commit, *rank;
    kg_input_arguments input;
} arguments;

static const kg_option options[] = {
    {"output", "FILE", KG_OPTION_PATH, offsetof(arguments, output), NULL, "Write the snapshot here."},
    {"policy", "FILE", KG_OPTION_PATH, offsetof(arguments, policy), NULL, KG_POLICY_HELP},
    {"workload", "NAME", KG_OPTION_TEXT, offsetof(arguments, workload), NULL, KG_WORKLOAD_HELP},
    {"commit", "SHA", KG_OPTION_TEXT, offsetof(arguments, commit), NULL,
     "The commit that was measured. Default: that of the CI job, or else git's HEAD."},
    {"rank", "N", KG_OPTION_TEXT, offsetof(arguments, rank), NULL,
     "The rank of its job that the trace is, where the file does not say."},
    {0},
};

static kg_status make_snapshot(const arguments *args, const kg_strs *paths, int64_t rank, kg_error *err) {
    kg_policy *policy = NULL;
    kg_snapshot_request request = {.reading = kg_input_load_options(&args->input),
                                   .commit = args->commit,
                                   .default_commit =
                                       getenv("GITHUB_SHA") ? getenv("GITHUB_SHA") : getenv("CI_COMMIT_SHA"),
                                   .has_rank = args->rank != NULL,
                                   .rank = rank};
    KG_TRY(kg_check_snapshot_output(args->output, paths, err));
    KG_TRY(kg_policy_load(args->policy ? args->policy : kg_default_policy_path(), &policy, err));
    kg_status status = kg_check_snapshot_output(args->output, &(kg_strs){&policy->path, 1}, err);
    status = status ? status : kg_choose_settings(policy, args->workload, &request.settings, err);
    status = status ? status : kg_make_snapshot(&request, paths, args->output, &kg_console_listener, err);
    kg_policy_free(policy);
    return status;
}

static int run(const void *given, const kg_strs *paths, kg_error *err) {
    const arguments *args = given;
    uint64_t rank = 0;
    if (!paths->count)
        return kg_bad_usage(err, "snapshot", "no recording given");
    if (!args->output)
        return kg_bad_usage(err, "snapshot", "--output is missing");
    if (!strcmp(args->output, "-") && isatty(STDOUT_FILENO))
        return kg_bad_usage(err, "snapshot", "a snapshot cannot be shown on a terminal");
    if (args->rank && (!kg_parse_unsigned(kg_str_of(args->rank), &rank) || rank >= INT32_MAX))
        return kg_bad_usage(err, "snapshot", "--rank takes a rank's number, not '%s'", args->rank);
    return make_snapshot(args, paths, (int64_t)rank, err) ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_snapshot = {
    .name = "snapshot",
    .summary = "reduce traces to a small file that is read like them",
    .usage = "snapshot PATH... --output FILE [options]",
    .details = "It gives the same verdicts and causes as its traces, and holds nothing of the environment. "
               "Snapshots of a job's ranks merge like their traces.",
    .examples = "kerngate snapshot run1.json.gz run2.json.gz run3.json.gz --output main.kgs\n"
                "kerngate check main.kgs new.json.gz\n"
                "# Each rank reduces its own trace, where it ran\n"
                "mkdir -p small\n"
                "kerngate snapshot prof/$SLURM_PROCID --rank $SLURM_PROCID --output small/$SLURM_PROCID.kgs",
    .order = 60,
    .groups = {{options, 0}, {kg_input_options, offsetof(arguments, input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
};
