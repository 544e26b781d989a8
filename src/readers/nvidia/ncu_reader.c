/* Nsight Compute's CSV pages: details and per-kernel summary, with a row for each metric, and raw, with a
 * column for each. */
#include <math.h>

#include "base/hash.h"
#include "base/limits.h"
#include "readers/nvidia/ncu_metrics.h"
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

/* One launch, or on the summary page all of one kernel and shape. */
typedef struct {
    kg_summary summary;
    kg_shape shape;
    uint32_t lane;
    uint64_t line;
    int time_rank; /* 0 while it has no time */
    uint32_t static_shared, dynamic_shared;
    bool is_summary;
} profiled;

typedef struct {
    kg_intern keys;
    uint64_t pages[PAGE_KINDS], run; /* the n-th table of each kind belongs to the n-th run */
    KG_VEC(profiled) launches;
    KG_VEC(kg_ncu_role) roles; /* of the raw page's columns */
    kg_buf text;
} ncu_file;

static kg_device *device_of(kg_tabular *table, const profiled *launch) {
    return &table->to->catalog.devices.items[kg_lane_at(table->to, launch->lane).device];
}

static kg_status begin_launch(kg_tabular *table, profiled *launch, kg_error *err) {
    kg_str name, device = kg_table_text(table, DEVICE), capability = kg_table_text(table, CAPABILITY);
    *launch = (profiled){{.calls = 1},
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
    kg_device *described = device_of(table, launch);
    described->used = true;
    if (capability.len >= 3 && capability.len <= 5 && !described->architecture.len)
        described->architecture =
            kg_str_of(kg_arena_printf(&table->to->catalog.arena, "sm_%.*s%c", (int)capability.len - 2,
                                      capability.data, capability.data[capability.len - 1]));
    return KG_OK;
}

/* A spreadsheet may have sorted the rows, so those of a launch need not be neighbours. */
static kg_status find_launch(kg_tabular *table, profiled **found, kg_error *err) {
    static const int summary_key[] = {NAME, GRID, BLOCK, DEVICE};
    ncu_file *file = table->state;
    uint64_t key[3 + KG_COUNT(summary_key)] = {file->run, kg_hash(kg_table_text(table, PROCESS))};
    KG_TRY(kg_table_has(table, ID) ? kg_table_count(table, ID, &key[2], err) : KG_OK);
    for (size_t i = 0; !kg_table_has(table, ID) && i < KG_COUNT(summary_key); i++)
        key[3 + i] = kg_hash(kg_table_text(table, summary_key[i]));
    uint32_t id = kg_intern_find(&file->keys, KG_BYTES_OF(key));
    if (id == KG_NO_ID) {
        profiled launch;
        KG_TRY(begin_launch(table, &launch, err));
        id = kg_intern_add(&file->keys, KG_BYTES_OF(key));
        KG_PUSH(file->launches, launch);
    }
    *found = &file->launches.items[id];
    return KG_OK;
}

static kg_status take_time(kg_tabular *table, profiled *launch, kg_ncu_role role, kg_str unit,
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

/* Old versions have no columns for the sizes, only their products. */
static void take_flat_size(profiled *launch, uint32_t sizes[3], uint32_t size) {
    if (!(launch->shape.known & KG_HAS_GRID))
        sizes[0] = size, sizes[1] = sizes[2] = 1;
    if (launch->shape.grid[0] && launch->shape.block[0])
        launch->shape.known |= KG_HAS_GRID;
}

static void take_counter(kg_tabular *table, const profiled *launch, kg_str metric, kg_str unit,
                         double value) {
    ncu_file *file = table->state;
    uint64_t calls = launch->summary.calls;
    file->text.len = 0;
    kg_buf_add(&file->text, metric);
    /* "Memory Throughput" labels a percentage too. */
    if (!kg_str_has(metric, "__") && kg_ncu_is_bandwidth(unit))
        kg_buf_lit(&file->text, " (byte/s)");
    kg_catalog_count(&table->to->catalog, launch->summary.kernel, kg_buf_str(&file->text),
                     value * (double)calls, calls);
}

static void take_metric(kg_tabular *table, profiled *launch, kg_ncu_role role, kg_str metric, kg_str unit,
                        kg_str cell) {
    const ncu_file *file = table->state;
    /* The first launch's metrics tell one export of a run from another. */
    bool wanted = !table->options->totals_only || launch == file->launches.items;
    double value;
    if (role == KG_NCU_MODEL && !device_of(table, launch)->model.len)
        device_of(table, launch)->model = kg_trace_keep(table->to, cell);
    if (role < KG_NCU_REGISTERS || role == KG_NCU_SETTING || !wanted || !kg_table_number(table, cell, &value))
        return;
    value *= kg_ncu_scale(unit);
    uint32_t size = (uint32_t)fmin(fmax(round(value), 0), INT32_MAX);
    kg_shape *shape = &launch->shape;
    if (role == KG_NCU_REGISTERS) {
        shape->registers = size;
        shape->known |= KG_HAS_REGISTERS;
    } else if (role == KG_NCU_STATIC_SHARED || role == KG_NCU_DYNAMIC_SHARED) {
        *(role == KG_NCU_STATIC_SHARED ? &launch->static_shared : &launch->dynamic_shared) = size;
        shape->shared_bytes = launch->static_shared + launch->dynamic_shared;
        shape->known |= KG_HAS_SHARED;
    } else if (role == KG_NCU_GRID || role == KG_NCU_BLOCK) {
        take_flat_size(launch, role == KG_NCU_GRID ? shape->grid : shape->block, size);
    } else if (role == KG_NCU_MULTIPROCESSORS) {
        device_of(table, launch)->compute_units = size;
    } else if (role == KG_NCU_COUNTER) {
        take_counter(table, launch, metric, unit, value);
    }
}

static kg_status read_metric_row(kg_tabular *table, kg_error *err) {
    kg_str metric = kg_table_text(table, METRIC), unit = kg_table_text(table, UNIT);
    profiled *launch;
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
    profiled *launch;
    KG_TRY(find_launch(table, &launch, err));
    KG_TRY(take_time(table, launch, KG_NCU_DURATION_SUM, KG_STR(""), err));
    for (size_t i = 0; i < table->columns.count; i++)
        take_metric(table, launch, file->roles.items[i], table->columns.items[i].title,
                    table->columns.items[i].unit, kg_cell(&table->cells, i));
    return KG_OK;
}

static void add_launch(kg_trace *to, profiled *launch) {
    if (!(launch->shape.known & KG_HAS_GRID)) {
        memset(launch->shape.grid, 0, sizeof launch->shape.grid);
        memset(launch->shape.block, 0, sizeof launch->shape.block);
    }
    kg_summary *summary = &launch->summary;
    summary->shape = kg_catalog_shape(&to->catalog, &launch->shape);
    if (launch->is_summary)
        kg_trace_add_summary(to, summary);
    else
        kg_trace_add_launch(to, &(kg_launch){KG_NO_TIME, summary->total, .kernel = summary->kernel,
                                             .shape = summary->shape, .lane = launch->lane});
}

static kg_status end(kg_tabular *table, kg_error *err) {
    ncu_file *file = table->state;
    const profiled *untimed = NULL;
    bool timed = false, has_single_times = false;
    KG_EACH (launch, file->launches)
        has_single_times |= launch->time_rank && !launch->is_summary;
    KG_EACH (launch, file->launches) {
        if (launch->is_summary && has_single_times) /* it sums up those launches again */
            continue;
        timed |= launch->time_rank > 0;
        if (launch->time_rank)
            add_launch(table->to, launch);
        else if (!untimed)
            untimed = launch;
    }
    table->to->origin.metric = timed ? kg_replayed_time : kg_no_time;
    if (!timed || !untimed)
        return KG_OK;
    bool cut = untimed == &KG_LAST(file->launches);
    return kg_fail(err, cut ? KG_ERR_TRUNCATED : KG_ERR_MALFORMED, kg_source_name(table->in),
                   KG_AT_LINE(untimed->line), "profile again, and check ncu's output for errors",
                   "this launch has no duration, though others have");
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
static const kg_table_format format = {KG_FIELDS(layouts), .end = end};

static kg_score sniff(kg_str head) {
    kg_score score = kg_table_sniff(&format, head);
    /* A line of progress for each launch may fill the head. */
    return !score && head.len > KG_HEAD_BYTES / 2 && kg_str_has(head, "==PROF== ") ? KG_LIKELY : score;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    ncu_file file = {0};
    to->origin.producer = KG_STR("Nsight Compute");
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    kg_intern_free(&file.keys);
    KG_FREE(file.launches);
    KG_FREE(file.roles);
    kg_buf_free(&file.text);
    return status;
}

static const kg_input_format formats[] = {
    {"ncu-csv", KG_NVIDIA},
    {0},
};

const kg_reader kg_reader_ncu = {"ncu-csv", sniff, read_file, .formats = formats, .extensions = ".csv"};
