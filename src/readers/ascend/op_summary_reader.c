/* Ascend's tasks: op_summary.csv of msprof, and kernel_details.csv of torch_npu. */
#include "base/word_lists.h"
#include "io/folder.h"
#include "readers/tabular/values.h"

enum { NAME, TYPE, TASK_TYPE, START, DURATION, STREAM, DEVICE, STEP, BLOCKS };

static const kg_column_role fields[] = {
    [NAME] = {"opname|name", KG_NEEDED},
    [TYPE] = {"optype|type", KG_NEEDED},
    [TASK_TYPE] = {"tasktype|acceleratorcore", KG_NEEDED},
    [START] = {"taskstarttime|starttime", KG_NEEDED},
    [DURATION] = {"taskduration|duration", KG_NEEDED},
    [STREAM] = {"streamid"},
    [DEVICE] = {"deviceid"},
    [STEP] = {"stepid"},
    [BLOCKS] = {"blockdim|blocknum"},
};

static uint32_t step_of_row(kg_tabular *table) {
    kg_str label = kg_table_text(table, STEP);
    kg_trace *to = table->to;
    if (kg_is_missing(label))
        return 0;
    uint32_t step = kg_intern_add(table->state, label);
    if (step == to->steps.count)
        KG_PUSH(to->steps, (kg_span){KG_NO_TIME, KG_NO_TIME, kg_catalog_text(&to->catalog, label)});
    return step + 1;
}

/* The name of a collective counts its calls, as in hcom_allReduce__483_2, so its type stands for it. */
static kg_status read_task(kg_tabular *table, kg_error *err) {
    kg_str name, device = kg_table_text(table, DEVICE), type = kg_table_text(table, TYPE);
    kg_launch launch = {0};
    if (table->cells.count < table->columns.count && table->lines.unended)
        return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "the last row is cut short");
    launch.flags = table->cells.count < table->columns.count ? KG_LAUNCH_IMPOSSIBLE : 0;
    if (launch.flags)
        kg_notes_add(&table->to->notes, "short-rows",
                     "%s: a row of %.*s has fewer columns than the header, so its time may be another "
                     "column's; a verdict counts it as a usual one",
                     kg_source_name(table->in), KG_FMT(kg_str_slice(type, 0, 80)));
    KG_TRY(kg_table_name(table, kg_str_starts(type, "hcom_") ? TYPE : NAME, &name, err));
    KG_TRY(kg_table_time(table, START, KG_STR(""), &launch.start, err));
    KG_TRY(kg_table_duration(table, DURATION, KG_STR(""), &launch.duration, err));
    kg_shape shape = {.grid = {0, 1, 1}, .block = {1, 1, 1}, .known = KG_HAS_GRID};
    if (kg_table_size(table, BLOCKS, &shape.grid[0]) && shape.grid[0])
        launch.shape = kg_catalog_shape(&table->to->catalog, &shape);
    launch.kernel = kg_trace_kernel(table->to, KG_KIND_KERNEL, name);
    launch.op = kg_catalog_text(&table->to->catalog, type);
    launch.lane = kg_table_lane(table, device.len ? device : KG_STR("0"), kg_table_text(table, STREAM));
    launch.step = step_of_row(table);
    kg_trace_add_launch(table->to, &launch);
    return KG_OK;
}

static const kg_layout layouts[] = {{"ascend-tasks", KG_FIELDS(fields), read_task, .ragged = true}};
static const kg_table_format format = {KG_FIELDS(layouts), .mark = "type"};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_intern steps = {0};
    to->origin.producer = KG_STR("Ascend profiler");
    kg_status status = kg_table_read(&format, &steps, in, options, to, err);
    kg_intern_free(&steps);
    return status;
}

static bool is_task_table(kg_str path) {
    return kg_starts_with_one_of(kg_file_name(path), "op_summary|kernel_details.csv");
}

static bool is_timeline(kg_str path) {
    return kg_starts_with_one_of(kg_file_name(path), "trace_view.json|msprof_");
}

static bool is_output_folder(const kg_strs *files) {
    bool has_table = false, has_timeline = false;
    KG_EACH (file, *files)
        has_table |= is_task_table(*file), has_timeline |= is_timeline(*file);
    return has_table && has_timeline;
}

/* The other files show the same run again. The table also has its collectives. */
static void keep_task_tables(kg_strs *files, kg_strs *folders) {
    size_t kept = 0;
    KG_EACH (file, *files)
        if (is_task_table(*file))
            files->items[kept++] = *file;
    files->count = kept;
    folders->count = 0;
}

static const kg_folder_layout output_folder = {is_output_folder, keep_task_tables};
static const kg_input_format formats[] = {{"ascend-tasks|ascend-trace", "Huawei"}, {0}};

const kg_reader kg_reader_op_summary = {
    "ascend-tasks", sniff, read_file, .formats = formats, .extensions = ".csv", .folder = &output_folder};
