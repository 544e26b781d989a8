/* Nsight Compute's CSV pages: details and per-kernel summary, with a row for each metric, and raw, with a
 * column for each. */
#include <math.h>

#include "base/hash.h"
#include "base/limits.h"
#include "readers/nvidia/ncu_launches.h"
#include "readers/tabular/values.h"

enum {
    NAME,
    ID,
    PROCESS,
    STREAM,
    GRID,
    BLOCK,
    DEVICE,
    CAPABILITY,
    HOST,
    METRIC,
    UNIT,
    VALUE,
    CALLS,
    LEAST,
    MOST
};

#define LAUNCH_FIELDS                                                                             \
    [NAME] = {"kernelname|demangledname|functionname", KG_NEEDED}, [PROCESS] = {"processid"},     \
    [STREAM] = {"stream"}, [GRID] = {"gridsize"}, [BLOCK] = {"blocksize"}, [DEVICE] = {"device"}, \
    [CAPABILITY] = {"cc", KG_VERBATIM}, [HOST] = {"hostname", KG_VERBATIM}
#define METRIC_FIELDS [METRIC] = {"metricname", KG_NEEDED}, [UNIT] = {"metricunit", KG_NEEDED}

static const kg_column_role details_fields[] = {
    LAUNCH_FIELDS, METRIC_FIELDS, [ID] = {"id", KG_NEEDED}, [VALUE] = {"metricvalue", KG_NEEDED}};
static const kg_column_role summary_fields[] = {LAUNCH_FIELDS,
                                                METRIC_FIELDS,
                                                [VALUE] = {"average", KG_NEEDED},
                                                [CALLS] = {"invocations", KG_NEEDED},
                                                [LEAST] = {"minimum"},
                                                [MOST] = {"maximum"}};
static const kg_column_role raw_fields[] = {
    LAUNCH_FIELDS, [ID] = {"id", KG_NEEDED}, [VALUE] = {"gputimedurationsum|duration|gputimedurationavg"}};

enum { DETAILS_PAGE, SUMMARY_PAGE, RAW_PAGE, PAGE_KINDS };

typedef struct {
    kg_intern keys;
    uint64_t pages[PAGE_KINDS], run; /* the n-th table of each kind belongs to the n-th run */
    kg_ncu_launches launches;
    KG_VEC(kg_ncu_role) roles; /* of the raw page's columns */
} ncu_file;

static kg_status begin_launch(kg_tabular *table, kg_ncu_launch *launch, kg_error *err) {
    kg_str name, device = kg_table_text(table, DEVICE), capability = kg_table_text(table, CAPABILITY);
    *launch = (kg_ncu_launch){{.calls = 1},
                              {.known = KG_HAS_GRID},
                              .line = table->lines.number,
                              .is_summary = kg_table_has(table, CALLS)};
    KG_TRY(kg_table_name(table, NAME, &name, err));
    KG_TRY(launch->is_summary ? kg_table_count(table, CALLS, &launch->summary.calls, err) : KG_OK);
    if (!kg_parse_triple(kg_table_text(table, GRID), launch->shape.grid) ||
        !kg_parse_triple(kg_table_text(table, BLOCK), launch->shape.block))
        launch->shape = (kg_shape){0};
    launch->summary.kernel = kg_trace_kernel(table->to, KG_KIND_KERNEL, name);
    launch->lane = kg_table_lane(table, device.len ? device : KG_STR("0"), kg_table_text(table, STREAM));
    kg_table_take_process(table, PROCESS);
    kg_ncu_add_launch(&((ncu_file *)table->state)->launches, *launch, capability);
    return KG_OK;
}

/* A spreadsheet may have sorted the rows, so those of a launch need not be neighbours. */
static kg_status find_launch(kg_tabular *table, kg_ncu_launch **found, kg_error *err) {
    static const int summary_key[] = {NAME, GRID, BLOCK, DEVICE};
    ncu_file *file = table->state;
    uint64_t key[3 + KG_COUNT(summary_key)] = {file->run, kg_hash(kg_table_text(table, PROCESS))};
    KG_TRY(kg_table_has(table, ID) ? kg_table_count(table, ID, &key[2], err) : KG_OK);
    for (size_t i = 0; !kg_table_has(table, ID) && i < KG_COUNT(summary_key); i++)
        key[3 + i] = kg_hash(kg_table_text(table, summary_key[i]));
    uint32_t id = kg_intern_find(&file->keys, KG_BYTES_OF(key));
    if (id == KG_NO_ID) {
        kg_ncu_launch launch;
        KG_TRY(begin_launch(table, &launch, err));
        kg_numbering_add(&table->to->numbering, (kg_numbering){kg_table_has(table, ID), key[2], key[2]});
        id = kg_intern_add(&file->keys, KG_BYTES_OF(key));
    }
    *found = &file->launches.items[id];
    return KG_OK;
}

static kg_status take_time(kg_tabular *table, kg_ncu_launch *launch, kg_ncu_role role, kg_str unit,
                           kg_error *err) {
    kg_summary *summary = &launch->summary;
    if ((int)role < launch->time_rank || kg_is_missing(kg_table_text(table, VALUE)))
        return KG_OK;
    KG_TRY(kg_table_duration(table, VALUE, unit, &summary->total, err));
    launch->time_rank = (int)role + 1;
    if (launch->is_summary) {
        double mean = kg_table_statistic(table, VALUE, unit);
        mean = mean > 0 ? mean : (double)KG_MAX(summary->total, 0);
        summary->total = llround(fmin(mean * (double)summary->calls, 2 * (double)KG_MAX_TIME_NS));
        summary->least = kg_table_statistic(table, LEAST, unit);
        summary->most = kg_table_statistic(table, MOST, unit);
    }
    return KG_OK;
}

static void take_metric(kg_tabular *table, kg_ncu_launch *launch, kg_ncu_role role, kg_str metric,
                        kg_str unit, kg_str cell) {
    ncu_file *file = table->state;
    double value;
    if (role == KG_NCU_MODEL)
        kg_ncu_take_model(&file->launches, launch, cell);
    else if (kg_ncu_wants(&file->launches, launch, role) && kg_table_number(table, cell, &value))
        kg_ncu_take_metric(&file->launches, launch, role, metric, unit, value);
}

static kg_status read_metric_row(kg_tabular *table, kg_error *err) {
    kg_str metric = kg_table_text(table, METRIC), unit = kg_table_text(table, UNIT);
    kg_ncu_launch *launch;
    KG_TRY(find_launch(table, &launch, err));
    if (!metric.len) /* the advice of a rule */
        return KG_OK;
    kg_ncu_role role = kg_ncu_role_of(metric);
    if (role <= KG_NCU_DURATION_SUM)
        return take_time(table, launch, role, unit, err);
    take_metric(table, launch, role, metric, unit, kg_table_text(table, VALUE));
    return KG_OK;
}

static kg_status begin_metric_rows(kg_tabular *table, kg_error *err) {
    ncu_file *file = table->state;
    (void)err;
    file->run = file->pages[kg_table_has(table, CALLS) ? SUMMARY_PAGE : DETAILS_PAGE]++;
    return KG_OK;
}

static kg_status begin_raw_page(kg_tabular *table, kg_error *err) {
    ncu_file *file = table->state;
    (void)err;
    file->run = file->pages[RAW_PAGE]++;
    file->roles.count = 0;
    KG_EACH (column, table->columns) {
        kg_ncu_role role = column->wanted ? KG_NCU_SETTING : kg_ncu_role_of(column->title);
        KG_PUSH(file->roles,
                role != KG_NCU_COUNTER || kg_str_has(column->title, "__") ? role : KG_NCU_SETTING);
    }
    return KG_OK;
}

static kg_status read_raw_row(kg_tabular *table, kg_error *err) {
    ncu_file *file = table->state;
    kg_ncu_launch *launch;
    KG_TRY(find_launch(table, &launch, err));
    KG_TRY(take_time(table, launch, KG_NCU_DURATION_SUM, KG_STR(""), err));
    for (size_t i = 0; i < table->columns.count; i++)
        take_metric(table, launch, file->roles.items[i], table->columns.items[i].title,
                    table->columns.items[i].unit, kg_cell(&table->cells, i));
    return KG_OK;
}

static kg_status end(kg_tabular *table, kg_error *err) {
    return kg_ncu_finish(&((ncu_file *)table->state)->launches, err);
}

/* Such as a launch that failed, after which the program's other kernels never ran. */
static kg_status take_message(kg_tabular *table, kg_str line, kg_error *err) {
    (void)err;
    if (kg_str_starts(line, "==ERROR==")) {
        kg_ledger_record(&table->to->ledger, KG_LOST_RECORDS, 1, 0);
        kg_notes_add(&table->to->notes, "incomplete", "%s: ncu says: %.*s", kg_source_name(table->in),
                     KG_FMT(kg_str_slice(line, 0, 200)));
    }
    return KG_OK;
}

static bool is_raw_page(const kg_tabular *table) {
    KG_EACH (column, table->columns)
        if (kg_str_has(column->title, "__") || kg_str_is(column->key, "gputimedurationsum"))
            return true;
    return false;
}

static const kg_layout layouts[] = {
    {"ncu-csv", KG_FIELDS(details_fields), read_metric_row, .begin = begin_metric_rows, .ragged = true},
    {"ncu-csv", KG_FIELDS(summary_fields), read_metric_row, .begin = begin_metric_rows, .ragged = true},
    {"ncu-csv", KG_FIELDS(raw_fields), read_raw_row, is_raw_page, begin_raw_page},
};
static const kg_table_format format = {KG_FIELDS(layouts), .other_line = take_message, .end = end};

static kg_score sniff(kg_str head) {
    kg_score score = kg_table_sniff(&format, head);
    /* A line of progress for each launch may fill the head. */
    return !score && head.len > KG_HEAD_BYTES / 2 && kg_str_has(head, "==PROF== ") ? KG_LIKELY : score;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    ncu_file file = {.launches = {to, options}};
    to->origin.producer = KG_STR("Nsight Compute");
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    kg_intern_free(&file.keys);
    kg_ncu_free(&file.launches);
    KG_FREE(file.roles);
    return status;
}

static const kg_input_format formats[] = {
    {"ncu-csv", KG_NVIDIA},
    {0},
};

const kg_reader kg_reader_ncu = {"ncu-csv", sniff, read_file, .formats = formats, .extensions = ".csv"};
