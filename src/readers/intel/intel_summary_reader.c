/* The device and API timing summaries that unitrace and onetrace print. */
#include "readers/intel/commands.h"
#include "readers/tabular/summaries.h"

enum { AVERAGE = KG_SUM_FIELDS, SHARE };

#define TIMING_FIELDS                                                              \
    [KG_SUM_CALLS] = {"calls", KG_NEEDED}, [KG_SUM_TOTAL] = {"timens", KG_NEEDED}, \
    [KG_SUM_LEAST] = {"min", KG_NEEDED}, [KG_SUM_MOST] = {"max", KG_NEEDED},       \
    [AVERAGE] = {"average", KG_NEEDED}, [SHARE] = {"time%", KG_NEEDED}

static const kg_column_role device_fields[] = {TIMING_FIELDS, [KG_SUM_NAME] = {"kernel", KG_NEEDED}};
static const kg_column_role api_fields[] = {TIMING_FIELDS, [KG_SUM_NAME] = {"function", KG_NEEDED}};

static kg_status read_row(kg_tabular *table, kg_error *err) {
    kg_held_summary row;
    KG_TRY(kg_read_summary(table, KG_STR("ns"), &row, err));
    row.kind = table->layout->fields == api_fields ? KG_KIND_API : kg_intel_kind(row.name);
    row.view = 0; /* each backend has a table of its own work */
    if (row.kind != KG_KIND_COUNT)
        kg_hold_summary(table, &row);
    return KG_OK;
}

static kg_status end_table_at_title(kg_tabular *table, kg_str line, kg_error *err) {
    (void)err;
    if (kg_str_starts(line, "=="))
        table->layout = NULL;
    return KG_OK;
}

static const kg_layout layouts[] = {
    {"unitrace-summary", KG_FIELDS(device_fields), read_row},
    {"unitrace-api-summary", KG_FIELDS(api_fields), read_row},
};
static const kg_table_format format = {KG_FIELDS(layouts), .other_line = end_table_at_title};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    to->origin.producer = KG_STR("unitrace or onetrace");
    return kg_table_read(&format, NULL, in, options, to, err);
}

static const kg_input_format formats[] = {
    {"unitrace-summary", KG_INTEL},
    {"unitrace-api-summary", KG_INTEL, .side_table = true},
    {0},
};

const kg_reader kg_reader_intel_summary = {"unitrace-summary", sniff, read_file, .formats = formats,
                                           .extensions = ".txt"};
