#include "analysis/calibrate.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/policy_file.h"
#include "library/gate.h"

typedef struct {
    const char *policy, *workload;
    kg_input_arguments input;
} arguments;

static const kg_option options[] = {
    {"policy", "FILE", KG_OPTION_PATH, offsetof(arguments, policy), NULL, KG_POLICY_HELP},
    {"workload", "NAME", KG_OPTION_TEXT, offsetof(arguments, workload), NULL, KG_WORKLOAD_HELP},
    {0},
};

static const char *policy_path(const arguments *args) {
    const char *found = kg_default_policy_path();
    if (args->policy || !found)
        return args->policy;
    /* Under "calibrate ... > .kerngate.yml", the shell has just emptied it. */
    return kg_is_standard_output(found) ? NULL : found;
}

static kg_status calibrate(const arguments *args, const kg_policy *policy, const kg_strs *paths,
                           kg_error *err) {
    const kg_settings *settings;
    KG_TRY(kg_choose_settings(policy, args->workload, &settings, err));
    kg_load_options load = kg_input_load_options(&args->input);
    kg_read_under(settings, &load);
    load.read.listing_count = 0;
    kg_runs runs = {0};
    kg_buf fitted = {0};
    if (policy->path.len)
        kg_buf_printf(&fitted, "# Merge this into the %s that it was fitted under, after the rules there.\n",
                      args->workload ? "workload" : "policy");
    kg_status status = kg_load_runs(paths->items, paths->count, &load, &runs, err);
    if (!status) {
        kg_say_notes(&runs.notes);
        status = kg_calibrate(&runs, settings, &fitted, err);
    }
    status = status ? status : kg_print(kg_buf_str(&fitted), err);
    kg_buf_free(&fitted);
    kg_runs_free(&runs);
    return status;
}

static int run(const void *args, const kg_strs *paths, kg_error *err) {
    if (!paths->count)
        return kg_bad_usage(err, "calibrate", "it needs repeat runs of one build");
    kg_policy *policy = NULL;
    kg_status status = kg_policy_load(policy_path(args), &policy, err);
    status = status ? status : calibrate(args, policy, paths, err);
    kg_policy_free(policy);
    return status ? KG_EXIT_ERROR : KG_EXIT_PASS;
}

const kg_command kg_command_calibrate = {
    .name = "calibrate",
    .summary = "fit a policy to the noise of repeat runs of one build",
    .usage = "calibrate PATH... [options]",
    .details = "Prints a policy with wider limits for the noisy kernels, to merge into yours. Its comments "
               "give the false-alarm rate on runs left out of the fit, and the smallest slowdown that can be "
               "found. It needs three runs; ten, from separate jobs, are better.",
    .examples = "kerngate calibrate runs/*.json.gz > calibrated.yml",
    .order = 70,
    .groups = {{options, 0}, {kg_input_options, offsetof(arguments, input)}},
    .arguments_size = sizeof(arguments),
    .run = run,
};
