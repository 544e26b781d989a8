/* A row for each dispatch, with a column for each counter: rocprof's results.csv, rocprofv3's kernel trace,
 * and Omniperf's pmc_perf.csv and timestamps.csv. */
#include "base/word_lists.h"
#include "readers/amd/dispatch.h"
#include "readers/amd/folders.h"
#include "readers/tabular/values.h"

typedef struct {
    uint32_t column;
    kg_str name;
} counter_column;

typedef struct {
    KG_VEC(counter_column) counters;
    bool read_counters;
} dispatch_file;

/* Omniperf joins passes side by side, and numbers the titles that repeat: GRBM_COUNT_13. */
static kg_str without_repeat_number(kg_str title) {
    kg_str stem = title;
    return kg_str_take_last_digits(&stem).len && kg_str_take_suffix(&stem, "_") ? stem : title;
}

static bool is_bookkeeping(kg_str key) {
    static const char keys[] =
        "beginns|complete|completens|dispatch|dispatchns|endns|fbar|gpuid|graphexecid|"
        "graphnodeid|index|kernelid|kind|node|obj|pid|queueindex|sig|streamid|threadid|"
        "tid|unnamed|xccindex";
    kg_str_take_last_digits(&key);
    return !key.len || kg_is_one_of(key, keys);
}

/* SQ_ACCUM_PREV_HIRES accumulates whichever level counter comes before it. */
static kg_str counter_name(kg_tabular *table, uint32_t column) {
    kg_str title = table->columns.items[column].title;
    kg_str before = column ? table->columns.items[column - 1].title : KG_STR("");
    if (kg_str_starts(title, "SQ_ACCUM_PREV_HIRES") && kg_str_has(before, "LEVEL"))
        return kg_str_of(kg_arena_printf(&table->to->catalog.arena, "%.*s_ACCUM", KG_FMT(before)));
    return title;
}

static kg_status begin(kg_tabular *table, kg_error *err) {
    dispatch_file *file = table->state;
    kg_intern titles = {0};
    (void)err;
    file->counters.count = 0;
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const kg_titled_column *column = &table->columns.items[i];
        kg_str name = counter_name(table, i);
        bool repeats = kg_intern_find(&titles, without_repeat_number(name)) != KG_NO_ID;
        kg_intern_add(&titles, name);
        if (!column->wanted && !repeats && !is_bookkeeping(column->key))
            KG_PUSH(file->counters, (counter_column){i, name});
    }
    kg_intern_free(&titles);
    /* A kernel trace never has counters, whatever columns a release adds. */
    if (kg_table_has(table, KG_AMD_GRID + 1))
        file->counters.count = 0;
    return KG_OK;
}

static bool has_counter_values(kg_tabular *table, const dispatch_file *file) {
    double value;
    KG_EACH (counter, file->counters)
        if (kg_table_number(table, kg_cell(&table->cells, counter->column), &value))
            return true;
    return false;
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    dispatch_file *file = table->state;
    kg_launch launch;
    bool timed;
    KG_TRY(kg_read_dispatch(table, true, &launch, &timed, err));
    if (timed)
        kg_trace_add_launch(table->to, &launch);
    bool keep_counters = file->counters.count && !table->options->totals_only;
    if (!table->row_count) {
        file->read_counters |= has_counter_values(table, file);
        table->independent_rows = !keep_counters;
    }
    for (size_t i = 0; keep_counters && i < file->counters.count; i++) {
        const counter_column *counter = &file->counters.items[i];
        double value;
        if (kg_table_number(table, kg_cell(&table->cells, counter->column), &value))
            kg_catalog_count(&table->to->catalog, launch.kernel, counter->name, value, 1);
    }
    return KG_OK;
}

static kg_status end(kg_tabular *table, kg_error *err) {
    const dispatch_file *file = table->state;
    return kg_finish_dispatches(table, table->earlier_rows + table->row_count, file->read_counters, err);
}

/* A Domain column marks rocprofv2's activity file, which mixes kernels with copies. */
static bool is_wide_table(const kg_tabular *table) {
    KG_EACH (column, table->columns)
        if (kg_str_is(column->key, "domain"))
            return false;
    return kg_is_dispatch_table(table) && !kg_table_has(table, KG_AMD_COUNTER);
}

static bool is_kernel_trace(const kg_tabular *table) {
    return is_wide_table(table) && kg_table_has(table, KG_AMD_GRID + 1);
}

static const kg_layout layouts[] = {
    {"rocprofv3-kernel-trace", KG_FIELDS(kg_dispatch_fields), read_row, is_kernel_trace, begin},
    {"rocprof-csv", KG_FIELDS(kg_dispatch_fields), read_row, is_wide_table, begin},
};
static const kg_table_format format = {KG_FIELDS(layouts), .end = end,
                                       .last_cell_is_cut = kg_dispatch_is_cut};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    dispatch_file file = {0};
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    KG_FREE(file.counters);
    return status;
}

static const kg_input_format formats[] = {
    {"rocprofv3-kernel-trace|rocprof-csv", KG_ROCPROF_FORMAT},
    {0},
};

const kg_reader kg_reader_rocprof_dispatch = {
    "rocprof-csv",
    sniff,
    read_file,
    .formats = formats,
    .extensions = ".csv",
    .table_words =
        "agent|allocation|api|async|collection|copy|counter|domain|hcc|hip|hsa|info|kernel|kfd|marker|"
        "memory|ops|rccl|results|rocdecode|rocjpeg|roctx|scratch|stats|summary|sysinfo|trace",
    .folder = &kg_omniperf_folder};
