/* Omnitrace's and rocprofiler-systems' ruled tables: wall_clock.txt, roctracer.txt and the counter files. */
#include "readers/amd/call_tree.h"
#include "readers/amd/folders.h"
#include "readers/tabular/values.h"

enum { LABEL, CALLS, SUM, DEPTH, METRIC, UNITS, LEAST, MOST, DEVIATION };

static const kg_column_role fields[] = {
    [LABEL] = {"label", KG_NEEDED},
    [CALLS] = {"count", KG_NEEDED},
    [SUM] = {"sum", KG_NEEDED},
    [DEPTH] = {"depth"},
    [METRIC] = {"metric"},
    [UNITS] = {"units"},
    [LEAST] = {"min"},
    [MOST] = {"max"},
    [DEVIATION] = {"stddev"},
};

typedef struct {
    kg_call_tree trees[KG_TREE_COUNTER]; /* a console's output can hold both */
    kg_tree_metric best;
    const char *titled; /* the metric that the last title named */
} tree_file;

static kg_status take_title(kg_tabular *table, kg_str line, kg_error *err) {
    tree_file *file = table->state;
    (void)err;
    if (kg_str_starts(kg_str_trim(line), "| "))
        file->titled = kg_str_has(line, "REAL-CLOCK TIMER") ? "wall_clock"
                       : kg_str_has(line, "ROCM TRACER")    ? "roctracer"
                                                            : NULL;
    return KG_OK;
}

/* The column can be switched off. Then the title tells, or the file's name: rocprof-device-0-SQ_WAVES.txt. */
static kg_str metric_of_row(const kg_tabular *table) {
    const tree_file *file = table->state;
    kg_str name = kg_table_file_name(table);
    size_t device = kg_str_find(name, "rocprof-device-");
    if (kg_table_has(table, METRIC))
        return kg_table_text(table, METRIC);
    if (device == KG_NOT_FOUND)
        return kg_str_of(file->titled);
    name = kg_str_slice(name, device + strlen("rocprof-device-"), name.len);
    kg_str_split(&name, '-');
    name = kg_str_split(&name, '.');
    return kg_str_split(&name, '-');
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    tree_file *file = table->state;
    kg_str name = metric_of_row(table), unit = kg_table_text(table, UNITS);
    kg_tree_metric metric = kg_tree_metric_named(name);
    kg_tree_row row = {0};
    double sum;
    KG_TRY(kg_table_name(table, LABEL, &row.label, err));
    KG_TRY(kg_table_count(table, CALLS, &row.calls, err));
    file->best = KG_MIN(file->best, metric);
    if (metric == KG_TREE_COUNTER && kg_table_number(table, kg_table_text(table, SUM), &sum))
        kg_tree_add_counter(table->to, row.label, name, sum, row.calls);
    if (metric >= KG_TREE_COUNTER)
        return KG_OK;
    KG_TRY(kg_table_duration(table, SUM, unit, &row.total, err));
    if (!kg_table_integer(table, DEPTH, &row.depth))
        row.depth = kg_str_find(row.label, "|_") + 1;
    row.least = kg_table_statistic(table, LEAST, unit);
    row.most = kg_table_statistic(table, MOST, unit);
    row.deviation = kg_table_statistic(table, DEVIATION, unit);
    kg_tree_add(&file->trees[metric], &row);
    return KG_OK;
}

static kg_status end(kg_tabular *table, kg_error *err) {
    tree_file *file = table->state;
    kg_tree_metric metric = file->trees[KG_TREE_ROCTRACER].nodes.count ? KG_TREE_ROCTRACER : file->best;
    (void)err;
    kg_tree_finish(&file->trees[metric == KG_TREE_ROCTRACER], metric, table->to);
    return KG_OK;
}

static bool fits(const kg_tabular *table) {
    return table->separator == KG_PIPED || kg_table_has(table, DEPTH);
}

static const kg_layout layouts[] = {{"omnitrace-other", KG_FIELDS(fields), read_row, fits}};
static const kg_table_format format = {KG_FIELDS(layouts), .other_line = take_title, .end = end};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    tree_file file = {.best = KG_TREE_OTHER};
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    for (size_t i = 0; i < KG_COUNT(file.trees); i++)
        kg_tree_free(&file.trees[i]);
    return status;
}

static const kg_input_format formats[] = {
    {"omnitrace-wall-clock|omnitrace-roctracer|omnitrace-counters", KG_AMD, .per_process = true,
     .splits_off_host = true},
    {"omnitrace-other", KG_AMD, .per_process = true, .splits_off_host = true, .side_table = true},
    {0},
};

const kg_reader kg_reader_omnitrace_text = {
    "omnitrace-text",
    sniff,
    read_file,
    .formats = formats,
    .extensions = ".txt",
    .side_files = {.companions =
                       "functions.json|functions-*.json|metadata.json|metadata-*.json|"
                       "instrumentation/available.*|instrumentation/coverage.*|instrumentation/excluded.*|"
                       "instrumentation/instrumented.*|instrumentation/overlapping.*"},
    .folder = &kg_omnitrace_folder};
