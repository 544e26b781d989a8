#include "cli/judge.h"

#include <stdio.h>

#include "cli/console.h"
#include "cli/policy_file.h"
#include "report/check/check.h"

#define AT(field) offsetof(kg_judge_arguments, field)

const kg_option kg_judge_options[] = {
    {"history", "PATH...", KG_OPTION_PATHS, AT(history), NULL,
     "Earlier runs of the baseline's branch. They show how noisy each kernel is."},
    {"skip-bad-history", NULL, KG_OPTION_FLAG, AT(skip_bad_history), NULL,
     "Leave out an earlier run that cannot be read, with a warning."},
    {"by", KG_ROW_KEYS, KG_OPTION_CHOICE, AT(by), "kernel", "What a row is."},
    {"policy", "FILE", KG_OPTION_PATH, AT(policy), NULL, KG_POLICY_HELP},
    {"policy-name", "TEXT", KG_OPTION_TEXT, AT(policy_name), NULL,
     "What reports call the policy file, when --policy is a copy of it."},
    {"note", "TEXT", KG_OPTION_TEXTS, AT(notes), NULL,
     "A remark for the summary, such as which baseline was used. It may be repeated."},
    {"annotations", NULL, KG_OPTION_FLAG, AT(annotations), NULL,
     "Also print GitHub workflow commands; on standard error if a report takes standard output."},
    {"junit", "FILE", KG_OPTION_PATH, AT(outputs.paths[KG_FORMAT_JUNIT]), NULL,
     "Write JUnit XML, with a suite for each workload."},
    {"html", "FILE", KG_OPTION_PATH, AT(outputs.paths[KG_FORMAT_HTML]), NULL,
     "Write one page that works offline, with charts and timelines."},
    {"metrics", "FILE", KG_OPTION_PATH, AT(outputs.paths[KG_FORMAT_METRICS]), NULL,
     "Write a GitLab metrics report."},
    {0},
};

static const char *policy_path(const kg_judge *judge) {
    return judge->arguments->policy ? judge->arguments->policy : kg_default_policy_path();
}

static void add_own_inputs(kg_judge *judge) {
    KG_EACH (path, judge->arguments->history)
        KG_PUSH(judge->inputs, *path);
    const char *policy = policy_path(judge);
    if (policy)
        KG_PUSH(judge->inputs, kg_str_of(policy));
}

kg_status kg_judge_begin(kg_judge *judge, kg_error *err) {
    kg_output_arguments outputs = judge->arguments->outputs;
    add_own_inputs(judge);
    KG_TRY(kg_check_outputs(&outputs, &judge->inputs, err));
    kg_withdraw_outputs(&outputs, &judge->inputs);
    return kg_policy_load(policy_path(judge), &judge->policy, err);
}

kg_check kg_judge_check(kg_judge *judge) {
    kg_check check = {.policy = judge->policy,
                      .reading = kg_input_load_options(&judge->arguments->input),
                      .skip_bad_history = judge->arguments->skip_bad_history,
                      .by = (kg_row_key)judge->arguments->by,
                      .runs = &judge->runs,
                      .arena = &judge->arena,
                      .result = &judge->result};
    check.reading.keep_traces = judge->arguments->outputs.paths[KG_FORMAT_HTML] != NULL;
    return check;
}

kg_load_options kg_judge_load_options(const kg_judge *judge, const kg_settings *settings) {
    kg_load_options options = kg_judge_check((kg_judge *)judge).reading;
    kg_read_under(settings, &options);
    return options;
}

kg_status kg_judge_load_history(kg_judge *judge, const kg_settings *settings, const kg_strs *paths,
                                const kg_runs **runs, kg_error *err) {
    kg_check check = kg_judge_check(judge);
    return kg_check_load_history(&check, settings, paths, runs, err);
}

kg_status kg_judge_paths(kg_judge *judge, const kg_check_paths *paths, unsigned looks, kg_error *err) {
    kg_result_clear(&judge->result);
    kg_plan_free(&judge->plan);
    KG_TRY(kg_plan_check(&judge->plan, judge->policy, paths, err));
    KG_EACH (workload, judge->plan.workloads)
        for (int role = 0; role < KG_ROLES; role++)
            KG_EACH (path, workload->paths[role])
                KG_PUSH(judge->inputs, kg_arena_copy(&judge->arena, *path));
    kg_output_arguments outputs = judge->arguments->outputs;
    KG_TRY(kg_check_outputs(&outputs, &judge->inputs, err));
    kg_check check = kg_judge_check(judge);
    check.looks = looks;
    KG_TRY(kg_check_load_binaries(&check, paths->binaries, err));
    return kg_check_plan(&check, &judge->plan, err);
}

static void print_annotations(const kg_judge *judge, const kg_result *result) {
    if (!judge->arguments->annotations)
        return;
    kg_buf text = {0};
    kg_write_annotations(result, &text);
    fprintf(kg_takes_standard_output(&judge->arguments->outputs) ? stderr : stdout, "%.*s",
            KG_FMT(kg_buf_str(&text)));
    kg_buf_free(&text);
}

int kg_judge_finish(kg_judge *judge, kg_status status, kg_error *err) {
    const kg_judge_arguments *given = judge->arguments;
    kg_result *result = &judge->result;
    if (!status) {
        kg_gate_finish(judge->policy, result);
        if (given->policy_name)
            result->policy_path = kg_str_of(given->policy_name);
        kg_add_user_notes(result, &given->notes);
        status = judge->report ? kg_write_outputs(&given->outputs, judge->report, judge->subject, err)
                               : kg_write_outputs(&given->outputs, &kg_check_report, result, err);
    }
    err->code = status;
    int code = status ? KG_EXIT_ERROR : kg_exit_code_of(result);
    if (status) {
        add_own_inputs(judge);
        kg_write_error_outputs(&given->outputs, &judge->inputs, &given->notes, err);
    }
    if (status) {
        kg_result_clear(result);
        *result = (kg_result){.verdict = KG_ERROR, .error = *err};
        kg_add_user_notes(result, &given->notes);
    }
    print_annotations(judge, result);
    kg_error ignored; /* only a spreadsheet can fail to render */
    if (judge->markdown)
        kg_render(&kg_check_report, result, KG_FORMAT_MARKDOWN, judge->markdown, &ignored);
    kg_result_clear(result);
    KG_EACH (runs, judge->runs)
        kg_runs_free(*runs);
    KG_FREE(judge->runs);
    KG_FREE(judge->inputs);
    kg_plan_free(&judge->plan);
    kg_policy_free(judge->policy);
    kg_arena_free(&judge->arena);
    return code;
}
