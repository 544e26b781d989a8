/* rocprofv3's counter collection: a row for each counter of each dispatch. */
#include "base/hash.h"
#include "readers/amd/dispatch.h"
#include "readers/amd/folders.h"
#include "readers/tabular/values.h"

typedef struct {
    uint64_t guid, process, dispatch;
} dispatch_key;

typedef struct {
    kg_launch launch;
    uint32_t execution;
    bool timed;
} dispatch_row;

typedef struct {
    kg_intern executions;          /* of the program: each has a GUID or a process of its own */
    KG_VEC(uint64_t) counter_sets; /* by execution: the sum of its counters' hashes */
    kg_intern counted;             /* pairs of an execution and such a hash */
    KG_VEC(dispatch_row) rows;     /* by dispatch */
    kg_intern dispatches;
    uint32_t dispatch; /* of the last row */
    int64_t start;
    uint64_t pass;                /* counts the stretches of rows that belong to one execution */
    KG_VEC(uint64_t) last_passes; /* by a counter's text id */
} counter_file;

/* The instances of a counter have a row each, and add up to its value for the launch. */
static void add_counter(kg_tabular *table, uint32_t kernel) {
    counter_file *file = table->state;
    kg_str name = kg_table_text(table, KG_AMD_COUNTER);
    double value;
    if (!name.len || !kg_table_number(table, kg_table_text(table, KG_AMD_VALUE), &value))
        return;
    uint32_t id = kg_catalog_text(&table->to->catalog, name);
    while (file->last_passes.count <= id)
        KG_PUSH(file->last_passes, 0);
    kg_catalog_count(&table->to->catalog, kernel, name, value, file->last_passes.items[id] != file->pass);
    file->last_passes.items[id] = file->pass;
}

static void note_counter(counter_file *file, uint32_t execution, kg_str name) {
    uint64_t pair[] = {execution, kg_hash(name)};
    size_t known = file->counted.keys.count;
    while (file->counter_sets.count <= execution)
        KG_PUSH(file->counter_sets, 0);
    if (kg_intern_add(&file->counted, KG_BYTES_OF(pair)) == known)
        file->counter_sets.items[execution] += pair[1];
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    counter_file *file = table->state;
    dispatch_key key = {kg_hash(kg_table_text(table, KG_AMD_GUID))};
    kg_launch launch;
    kg_table_integer(table, KG_AMD_PROCESS, &key.process);
    KG_TRY(kg_table_count(table, KG_AMD_DISPATCH, &key.dispatch, err));
    bool is_new = kg_intern_find(&file->dispatches, KG_BYTES_OF(key)) == KG_NO_ID;
    bool timed;
    KG_TRY(kg_read_dispatch(table, is_new, &launch, &timed, err));
    uint64_t identity[] = {key.guid, key.process};
    uint32_t execution = kg_intern_add(&file->executions, KG_BYTES_OF(identity));
    note_counter(file, execution, kg_table_text(table, KG_AMD_COUNTER));
    if (is_new)
        KG_PUSH(file->rows, (dispatch_row){launch, execution, timed});
    uint32_t dispatch = kg_intern_add(&file->dispatches, KG_BYTES_OF(key));
    file->pass += !file->pass || dispatch != file->dispatch || launch.start != file->start;
    file->dispatch = dispatch;
    file->start = launch.start;
    if (!table->options->totals_only)
        add_counter(table, launch.kernel);
    return KG_OK;
}

/* rocprofiler-compute joins its passes into one table. Executions that read the first one's counters are
 * processes of the same pass; the others ran the same launches again. */
static kg_status end(kg_tabular *table, kg_error *err) {
    const counter_file *file = table->state;
    uint64_t dispatches = 0;
    KG_EACH (row, file->rows) {
        if (file->counter_sets.items[row->execution] != file->counter_sets.items[0])
            continue;
        dispatches++;
        if (row->timed)
            kg_trace_add_launch(table->to, &row->launch);
    }
    return kg_finish_dispatches(table, dispatches, true, err);
}

static bool fits(const kg_tabular *table) {
    return kg_table_has(table, KG_AMD_DISPATCH) && kg_table_has(table, KG_AMD_COUNTER) &&
           kg_table_has(table, KG_AMD_VALUE);
}

static const kg_layout layouts[] = {{"rocprofv3-counters", KG_FIELDS(kg_dispatch_fields), read_row, fits}};
static const kg_table_format format = {KG_FIELDS(layouts), .end = end,
                                       .last_cell_is_cut = kg_dispatch_is_cut};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    counter_file file = {0};
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    kg_intern_free(&file.dispatches);
    kg_intern_free(&file.executions);
    kg_intern_free(&file.counted);
    KG_FREE(file.counter_sets);
    KG_FREE(file.rows);
    KG_FREE(file.last_passes);
    return status;
}

static const kg_input_format formats[] = {
    {"rocprofv3-counters", KG_ROCPROF_FORMAT},
    {0},
};

const kg_reader kg_reader_rocprofv3_counters = {"rocprofv3-counters", sniff, read_file, .formats = formats,
                                                .extensions = ".csv"};
