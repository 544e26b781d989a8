/* Loading, comparing and reporting, for the commands that give a verdict. */
#ifndef KG_CLI_JUDGE_H
#define KG_CLI_JUDGE_H

#include "cli/input.h"
#include "cli/outputs.h"
#include "library/check.h"

typedef struct {
    const char *policy, *policy_name;
    kg_strs history, notes;
    bool annotations, skip_bad_history;
    int by; /* a kg_row_key */
    kg_output_arguments outputs;
    kg_input_arguments input;
} kg_judge_arguments;

extern const kg_option kg_judge_options[];

/* Three of a command's groups, for a kg_judge_arguments at this offset. */
/* clang-format off */
#define KG_JUDGE_GROUPS(offset)                                            \
    {kg_judge_options, (offset)},                                          \
    {kg_output_options, (offset) + offsetof(kg_judge_arguments, outputs)}, \
    {kg_input_options, (offset) + offsetof(kg_judge_arguments, input)}
/* clang-format on */

/* Start with {.arguments = ...}, and always end with kg_judge_finish. */
typedef struct {
    const kg_judge_arguments *arguments;
    kg_policy *policy;
    kg_strs inputs; /* no report may overwrite these; add to them before kg_judge_begin */
    kg_loaded_runs runs;
    kg_plan plan;
    kg_result result; /* kg_gate_workload adds to it; kg_result_clear it to judge again */
    kg_arena arena;
    const kg_report *report; /* of a subject that holds the result; NULL for the result's own */
    const void *subject;
    kg_buf *markdown; /* takes the summary at the end, also of a failure; may be NULL */
} kg_judge;

/* Checks that the reports can be written, withdraws earlier ones, and loads the policy. */
kg_status kg_judge_begin(kg_judge *judge, kg_error *err);
/* A view of the judge, for library/check.h. */
kg_check kg_judge_check(kg_judge *judge);
kg_load_options kg_judge_load_options(const kg_judge *judge, const kg_settings *settings);
/* Earlier runs need neither launches nor machine code. *runs is NULL when there are no paths. */
kg_status kg_judge_load_history(kg_judge *judge, const kg_settings *settings, const kg_strs *paths,
                                const kg_runs **runs, kg_error *err);
/* Judges these paths, in place of any earlier result. `looks` is that of kg_comparison. */
kg_status kg_judge_paths(kg_judge *judge, const kg_check_paths *paths, unsigned looks, kg_error *err);
/* Writes the reports: of the result, or of *err when `status` is a failure. Returns the exit code. */
int kg_judge_finish(kg_judge *judge, kg_status status, kg_error *err);

#endif
