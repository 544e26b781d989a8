/* The table that any tool can write: a name and a duration, and perhaps a start, stream, device and step. */
#include "readers/tabular/values.h"

enum { NAME, DURATION, START, UNIT, STREAM, DEVICE, STEP };

static const kg_column_role fields[] = {
    [NAME] = {"name|kernelname|kernel", KG_NEEDED},
    [DURATION] = {"duration|dur", KG_NEEDED | KG_TIMED},
    [START] = {"start", KG_TIMED},
    [UNIT] = {"unit"},
    [STREAM] = {"stream"},
    [DEVICE] = {"device"},
    [STEP] = {"step"},
};

static uint32_t step_of_row(kg_tabular *table) {
    kg_intern *steps = table->state;
    kg_str label = kg_table_text(table, STEP);
    kg_trace *to = table->to;
    if (!label.len)
        return 0;
    uint32_t step = kg_intern_add(steps, label);
    if (step == to->steps.count)
        KG_PUSH(to->steps, (kg_span){KG_NO_TIME, KG_NO_TIME, kg_catalog_text(&to->catalog, label)});
    return step + 1;
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    kg_launch launch = {.start = KG_NO_TIME};
    kg_str name, unit = kg_table_text(table, UNIT);
    kg_str device = kg_table_text(table, DEVICE), stream = kg_table_text(table, STREAM);
    KG_TRY(kg_table_name(table, NAME, &name, err));
    KG_TRY(kg_table_duration(table, DURATION, unit, &launch.duration, err));
    if (!unit.len)
        unit = table->columns.items[table->column_of[DURATION]].unit;
    if (kg_table_text(table, START).len)
        KG_TRY(kg_table_time(table, START, unit, &launch.start, err));
    launch.kernel = kg_trace_kernel(table->to, KG_KIND_KERNEL, name);
    if (device.len || stream.len)
        launch.lane = kg_table_lane(table, device.len ? device : KG_STR("0"), stream);
    launch.step = step_of_row(table);
    kg_trace_add_launch(table->to, &launch);
    if (!table->row_count)
        table->independent_rows = !kg_table_has(table, STEP);
    return KG_OK;
}

static const kg_layout layouts[] = {{"plain-csv", KG_FIELDS(fields), read_row, .weak = true}};
static const kg_table_format format = {KG_FIELDS(layouts)};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_intern steps = {0};
    kg_status status = kg_table_read(&format, &steps, in, options, to, err);
    kg_intern_free(&steps);
    return status;
}

const kg_reader kg_reader_plain_csv = {"plain-csv", sniff, read_file, .extensions = ".csv|.tsv"};
