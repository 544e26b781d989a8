#include "cli/listing.h"
#include "cli/options.h"
#include "report/diff.h"

enum { MOST_INPUTS = 1000 };

static kg_status show_differences(const kg_listing_arguments *given, const kg_strs *paths, kg_error *err) {
    kg_output_arguments outputs = given->outputs;
    if (paths->count < 2 || paths->count > MOST_INPUTS)
        return kg_fail_usage(err, "diff", "it takes a baseline and 1 to %d candidates", MOST_INPUTS - 1);
    KG_TRY(kg_check_outputs(&outputs, paths, err));
    kg_load_options load = kg_listing_load_options(given);
    kg_runs *inputs = KG_NEW(kg_runs, paths->count);
    kg_diff diff = {
        .inputs = inputs, .input_count = paths->count, .top = given->top, .by = (kg_row_key)given->by};
    kg_status status = KG_OK;
    for (size_t i = 0; i < paths->count && !status; i++) {
        status = kg_load_runs(&paths->items[i], 1, &load, &inputs[i], err);
        status = status ? status : kg_regroup(&inputs[i], diff.by, false, err);
    }
    if (!status) {
        diff.kind = kg_listed_kind(given, inputs, paths->count);
        status = kg_find_differences(&diff, err);
    }
    status = status ? status : kg_write_outputs(&outputs, &kg_diff_report, &diff, err);
    kg_diff_free(&diff);
    for (size_t i = 0; i < paths->count; i++)
        kg_runs_free(&inputs[i]);
    free(inputs);
    return status;
}

static int run(const void *given, const kg_strs *operands, kg_error *err) {
    return kg_finish_listing(given, operands, show_differences(given, operands, err), err);
}

const kg_command kg_command_diff = {
    .name = "diff",
    .summary = "show what changed between recordings, without judging it",
    .usage = "diff BASELINE CANDIDATE... [options]",
    .details = "Rows pair as in check. A figure is a run's plain total, or the mean of repeat runs. It never "
               "exits with 1.",
    .examples = "kerngate diff base.json.gz new.json.gz\n"
                "# Three versions side by side\n"
                "kerngate diff v1.csv v2.csv v3.csv --xlsx versions.xlsx\n"
                "kerngate diff base.json.gz new.json.gz --kind copy",
    .order = 20,
    .groups = {KG_LISTING_GROUPS},
    .arguments_size = sizeof(kg_listing_arguments),
    .run = run,
    .refuse = kg_refuse_listing,
};
