#include "cli/input.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/policy_file.h"
#include "forge/web_page.h"
#include "library/trend.h"
#include "report/trend/trend.h"

typedef struct {
    bool check, pair_by_name;
    size_t recent;
    const char *policy, *repository;
    kg_output_arguments outputs;
    kg_input_arguments input;
} arguments;

#define AT(field) offsetof(arguments, field)

static const kg_option options[] = {
    {"check", NULL, KG_OPTION_FLAG, AT(check), NULL,
     "Exit with 1 on a recent, lasting step or creep that is over its limit."},
    {"recent", "N", KG_OPTION_COUNT, AT(recent), NULL,
     "How many of the newest runs are recent. Default: 20, or the last week's if those are more."},
    {"policy", "FILE", KG_OPTION_PATH, AT(policy), NULL, KG_POLICY_HELP},
    {"pair-by-name", NULL, KG_OPTION_FLAG, AT(pair_by_name), NULL,
     "Files of one name, in different folders, are one workload."},
    {"html", "FILE", KG_OPTION_PATH, AT(outputs.paths[KG_FORMAT_HTML]), NULL,
     "Write one page that works offline, with a chart for each row."},
    {"repository", "URL", KG_OPTION_TEXT, AT(repository), NULL,
     "Where the page's commits link to. Default: the CI job's repository, else the remote `origin`."},
    {0},
};

static const char *policy_path(const arguments *args) {
    return args->policy ? args->policy : kg_default_policy_path();
}

static kg_strs inputs_of(const arguments *args, const kg_strs *paths) {
    kg_strs inputs = {0};
    KG_EACH (path, *paths)
        KG_PUSH(inputs, *path);
    if (policy_path(args))
        KG_PUSH(inputs, kg_str_of(policy_path(args)));
    return inputs;
}

static kg_status check_arguments(const arguments *args, const kg_strs *paths, kg_trend_view *view,
                                 kg_arena *arena, kg_error *err) {
    if (!paths->count)
        return kg_fail_usage(err, "trend", "it needs runs or snapshots, oldest first");
    if (args->repository || args->outputs.paths[KG_FORMAT_HTML])
        view->commit_prefix = kg_commit_page_prefix(arena, args->repository);
    if (args->repository && !view->commit_prefix)
        return kg_fail_usage(err, "trend",
                             "--repository takes the address of a repository's page, or a git remote");
    kg_output_arguments outputs = args->outputs;
    kg_strs inputs = inputs_of(args, paths);
    kg_status status = kg_check_outputs(&outputs, &inputs, err);
    if (!status)
        kg_withdraw_outputs(&outputs, &inputs);
    KG_FREE(inputs);
    return status;
}

static void refuse(const void *given, const kg_strs *paths, const kg_error *err) {
    kg_strs inputs = inputs_of(given, paths);
    kg_write_error_outputs(&((const arguments *)given)->outputs, &inputs, NULL, err);
    KG_FREE(inputs);
}

static int exit_code_of(const kg_trend *trend) {
    if (trend->verdict == KG_FAIL)
        return KG_EXIT_REGRESSION;
    return trend->inconclusive_fails ? KG_EXIT_INCONCLUSIVE : KG_EXIT_PASS;
}

static int run(const void *given, const kg_strs *paths, kg_error *err) {
    const arguments *args = given;
    kg_policy *policy = NULL;
    kg_plan plan = {0};
    kg_trend trend = {0};
    kg_trend_view view = {&trend, args->check};
    kg_status status = check_arguments(args, paths, &view, &trend.arena, err);
    status = status ? status : kg_policy_load(policy_path(args), &policy, err);
    status = status ? status : kg_plan_trend(&plan, policy, paths, args->pair_by_name, err);
    status = status ? status
                    : kg_follow_plan(&plan, policy, kg_input_load_options(&args->input), args->recent, &trend,
                                     err);
    status = status ? status : kg_write_outputs(&args->outputs, &kg_trend_report, &view, err);
    err->code = status;
    if (status)
        refuse(args, paths, err);
    int code = status ? KG_EXIT_ERROR : args->check ? exit_code_of(&trend) : KG_EXIT_PASS;
    kg_trend_free(&trend);
    kg_plan_free(&plan);
    kg_policy_free(policy);
    return code;
}

const kg_command kg_command_trend = {
    .name = "trend",
    .summary = "find the steps and the creep in a history of runs",
    .usage = "trend PATH... [options]",
    .details = "Runs are ordered by their commits' dates, or else taken as given, oldest first.",
    .examples = "kerngate trend history/ --html trend.html\n"
                "# For a nightly job\n"
                "kerngate trend history/ --check --markdown trend.md",
    .order = 62,
    .groups = {{options, 0}, {kg_output_options, AT(outputs)}, {kg_input_options, AT(input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = refuse,
};
