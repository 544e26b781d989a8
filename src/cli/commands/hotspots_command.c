#include "cli/listing.h"
#include "cli/options.h"
#include "report/hotspots/hotspots.h"

typedef struct {
    kg_listing_arguments listing;
    kg_hotspot_query query;
} arguments;

static const kg_option options[] = {
    {"min-share", "PERCENT", KG_OPTION_PERCENT, offsetof(kg_hotspot_query, min_share), NULL,
     "Show only rows with at least this share of the total."},
    {"kernel", "PATTERN", KG_OPTION_TEXT, offsetof(kg_hotspot_query, pattern), NULL,
     "Show the matching kernels in depth: launch shapes, and counters by hardware block. A pattern is part "
     "of a name, or a glob with * and ?."},
    {"launches", NULL, KG_OPTION_FLAG, offsetof(kg_hotspot_query, launches), NULL,
     "List single launches, the longest first."},
    {"steps", NULL, KG_OPTION_FLAG, offsetof(kg_hotspot_query, steps), NULL,
     "List each step's busy and idle time, copies and overlap."},
    {0},
};

static kg_status show_hotspots(const arguments *given, const kg_strs *paths, kg_error *err) {
    kg_output_arguments outputs = given->listing.outputs;
    if (!paths->count)
        return kg_fail_usage(err, "hotspots", "no recording given");
    KG_TRY(kg_check_outputs(&outputs, paths, err));
    kg_hotspot_query query = given->query;
    kg_load_options load = kg_listing_load_options(&given->listing);
    query.by = (kg_row_key)given->listing.by;
    if (query.by && query.launches)
        return kg_fail_usage(err, "hotspots", "--launches lists kernels, and cannot go with --by");
    load.read.totals_only = !query.by && !query.pattern && !query.launches && !query.steps;
    load.keep_traces = query.launches;
    kg_runs runs = {0};
    kg_hotspots found = {0};
    kg_status status = kg_load_runs(paths->items, paths->count, &load, &runs, err);
    status = status ? status : kg_regroup(&runs, query.by, false, err);
    if (!status) {
        query.kind = kg_listed_kind(&given->listing, &runs, 1);
        query.top = given->listing.top;
        status = kg_find_hotspots(&runs, &query, &found, err);
    }
    status = status ? status : kg_write_outputs(&outputs, &kg_hotspots_report, &found, err);
    kg_hotspots_free(&found);
    kg_runs_free(&runs);
    return status;
}

static int run(const void *given, const kg_strs *operands, kg_error *err) {
    return kg_finish_listing(given, operands, show_hotspots(given, operands, err), err);
}

const kg_command kg_command_hotspots = {
    .name = "hotspots",
    .summary = "show where the time goes in a recording",
    .usage = "hotspots PATH... [options]",
    .details = "Lists kernels by total time, or else host operators or sampled functions. Several paths are "
               "added up. JSON, CSV and XLSX hold every row.",
    .examples = "kerngate hotspots trace.json.gz\n"
                "kerngate hotspots trace.json.gz --top 5 --min-share 1%\n"
                "# One kernel's launch shapes and hardware counters\n"
                "kerngate hotspots rocprof-out/ --kernel '*gemm*'\n"
                "# Every copy, in a spreadsheet\n"
                "kerngate hotspots report.sqlite --kind copy --launches --xlsx copies.xlsx",
    .order = 30,
    .groups = {{options, offsetof(arguments, query)}, KG_LISTING_GROUPS},
    .arguments_size = sizeof(arguments),
    .run = run,
    .refuse = kg_refuse_listing,
};
