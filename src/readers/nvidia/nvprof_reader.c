/* nvprof's GPU trace and summary, as CSV and as text. */
#include "base/number.h"
#include "base/word_lists.h"
#include "readers/nvidia/gpu_trace.h"
#include "readers/recorder.h"
#include "readers/tabular/summaries.h"
#include "readers/tabular/values.h"

enum { KILO = 1024 };
enum { TYPE = KG_SUM_FIELDS, SHARE, AVERAGE, DEVICE_CALLS };

#define TRACE_FIELDS                                                                      \
    [KG_CUDA_START] = {"start", KG_NEEDED}, [KG_CUDA_DURATION] = {"duration", KG_NEEDED}, \
    [KG_CUDA_NAME] = {"name", KG_NEEDED}, [KG_CUDA_CORRELATION] = {"correlationid"}

static const kg_column_role trace_fields[] = {
    TRACE_FIELDS,
    [KG_CUDA_GRID] = {"gridx|gridsize", KG_NEEDED},
    [KG_CUDA_GRID + 1] = {"gridy"},
    [KG_CUDA_GRID + 2] = {"gridz"},
    [KG_CUDA_BLOCK] = {"blockx|blocksize", KG_NEEDED},
    [KG_CUDA_BLOCK + 1] = {"blocky"},
    [KG_CUDA_BLOCK + 2] = {"blockz"},
    [KG_CUDA_REGISTERS] = {"registersperthread|regs"},
    [KG_CUDA_STATIC_SHARED] = {"staticsmem|ssmem"},
    [KG_CUDA_DYNAMIC_SHARED] = {"dynamicsmem|dsmem"},
    [KG_CUDA_BYTES] = {"size"},
    [KG_CUDA_DEVICE] = {"device"},
    [KG_CUDA_STREAM] = {"stream"},
};
static const kg_column_role api_trace_fields[] = {TRACE_FIELDS};
static const kg_column_role summary_fields[] = {
    [KG_SUM_NAME] = {"name", KG_NEEDED},
    [KG_SUM_CALLS] = {"calls", KG_NEEDED},
    [KG_SUM_TOTAL] = {"time", KG_NEEDED},
    [KG_SUM_LEAST] = {"min"},
    [KG_SUM_MOST] = {"max"},
    [TYPE] = {"type"},
    [SHARE] = {"time%", KG_NEEDED},
    [AVERAGE] = {"avg", KG_NEEDED},
    [DEVICE_CALLS] = {"callsdevice"},
};

typedef enum { GPU_ACTIVITIES, API_CALLS, OTHER_ROWS } block;

typedef struct {
    block block;
    kg_str type;    /* of the last row that had one */
    bool repeating; /* in the NVTX section, which lists the same work again under each range */
    kg_spans open_ranges;
} nvprof_file;

/* Takes " [230]" off the end. */
static void take_correlation(kg_str *name, uint64_t *correlation) {
    const char *open = kg_str_ends(*name, "]") ? kg_str_last(*name, '[') : NULL;
    if (open && open > name->data && open[-1] == ' ' &&
        kg_parse_unsigned(kg_str_between(open + 1, name->data + name->len - 1), correlation))
        *name = kg_str_between(name->data, open - 1);
}

/* A launch call quotes its kernel: "cudaLaunch (k(int) [190])". */
static void add_api_call(kg_tabular *table, kg_str name, kg_launch *call) {
    kg_str function = kg_str_split(&name, ' ');
    if (kg_str_take_suffix(&name, ")"))
        take_correlation(&name, &call->correlation);
    kg_record_api_call(table->to, function, call);
}

static kg_status read_range_edge(kg_tabular *table, kg_str name, bool opens, kg_error *err) {
    nvprof_file *file = table->state;
    kg_trace *to = table->to;
    int64_t time;
    KG_TRY(kg_table_time(table, KG_CUDA_START, KG_STR(""), &time, err));
    kg_str_take_suffix(&name, " (Domain: <unnamed>)");
    kg_span range = {time, time, kg_catalog_text(&to->catalog, name)};
    if (opens) {
        KG_PUSH(file->open_ranges, range);
    } else if (file->open_ranges.count && KG_LAST(file->open_ranges).name == range.name) {
        kg_record_range(to, name, file->open_ranges.items[--file->open_ranges.count].start, time);
    }
    return KG_OK;
}

static kg_status read_trace_row(kg_tabular *table, kg_error *err) {
    kg_str name;
    kg_launch launch;
    KG_TRY(kg_table_name(table, KG_CUDA_NAME, &name, err));
    bool has_grid = !kg_is_missing(kg_table_text(table, KG_CUDA_GRID));
    bool opens = kg_str_take_prefix(&name, "[Range start] ");
    if (opens || kg_str_take_prefix(&name, "[Range end] "))
        return read_range_edge(table, name, opens, err);
    kg_kind kind = has_grid ? KG_KIND_KERNEL : kg_cuda_kind(name);
    if (kind == KG_KIND_COUNT || (!has_grid && kg_is_missing(kg_table_text(table, KG_CUDA_DURATION))))
        return KG_OK;
    KG_TRY(kg_read_cuda_times(table, &launch, err));
    if (kind == KG_KIND_KERNEL && !has_grid) {
        if (!kg_is_missing(kg_table_text(table, KG_CUDA_BLOCK)))
            return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "this kernel's grid is missing");
        add_api_call(table, name, &launch);
        return KG_OK;
    }
    take_correlation(&name, &launch.correlation);
    kg_add_cuda_launch(table, kind, name, KILO, &launch);
    return KG_OK;
}

static kg_status read_summary_row(kg_tabular *table, kg_error *err) {
    nvprof_file *file = table->state;
    kg_str type = kg_table_text(table, TYPE);
    kg_held_summary row;
    uint64_t device_calls = 0;
    /* The text names a block on its first row only. */
    kg_str_take_suffix(&type, ":");
    if (type.len && !kg_str_equal(type, file->type)) {
        kg_close_shares(table);
        file->type = kg_trace_keep(table->to, type);
    }
    if (type.len)
        file->block = kg_str_is_any_case(type, "GPU activities") ? GPU_ACTIVITIES
                      : kg_str_is_any_case(type, "API calls")    ? API_CALLS
                                                                 : OTHER_ROWS;
    if (file->repeating || file->block == OTHER_ROWS)
        return KG_OK;
    KG_TRY(kg_read_summary(table, KG_STR(""), &row, err));
    kg_table_integer(table, DEVICE_CALLS, &device_calls);
    row.summary.calls += device_calls;
    row.kind = file->block == API_CALLS ? KG_KIND_API : kg_cuda_kind(row.name);
    row.view = 0; /* the tables of several processes add up */
    kg_hold_summary(table, &row);
    return KG_OK;
}

static kg_status take_message(kg_tabular *table, kg_str line, kg_error *err) {
    nvprof_file *file = table->state;
    uint64_t process;
    (void)err;
    if (!kg_str_has(line, "=="))
        return KG_OK;
    if (kg_str_starts(line, "==") && kg_str_has_any_case(line, " result:"))
        table->layout = NULL;
    if (kg_str_has_any_case(line, "== Profiling result") || kg_str_has_any_case(line, "== API calls:")) {
        file->block = kg_str_has(line, "API") ? API_CALLS : GPU_ACTIVITIES;
        file->repeating &= file->block == API_CALLS;
    } else if (kg_str_has_any_case(line, "== NVTX result") || kg_str_has_any_case(line, "==   Thread ")) {
        file->repeating = true;
    } else if (kg_has_one_of(line, "invalid timestamps|invalid records|data are not recorded|records "
                                   "dropped|records were dropped") ||
               kg_str_has_any_case(line, "== Error:")) {
        kg_ledger_record(&table->to->ledger, KG_LOST_RECORDS, 1, 0);
        kg_notes_add(&table->to->notes, "incomplete", "%s: nvprof says: %.*s", kg_source_name(table->in),
                     KG_FMT(kg_str_slice(line, 0, 200)));
    }
    if (table->to->origin.process == KG_UNKNOWN && kg_str_take_prefix(&line, "==") &&
        kg_parse_unsigned(kg_str_split(&line, '='), &process) && process <= INT64_MAX)
        table->to->origin.process = (int64_t)process;
    return KG_OK;
}

static const kg_layout layouts[] = {
    {"nvprof-trace", KG_FIELDS(trace_fields), read_trace_row},
    {"nvprof-summary", KG_FIELDS(summary_fields), read_summary_row},
    {"nvprof-trace", KG_FIELDS(api_trace_fields), read_trace_row, .weak = true},
};
static const kg_table_format format = {KG_FIELDS(layouts), true, take_message};

static kg_score sniff(kg_str head) {
    kg_score score = kg_table_sniff(&format, head);
    if (score == KG_MAYBE)
        return kg_str_has(head, "== Profiling result") ? KG_SURE : KG_NO;
    /* The table follows the program's output, which may fill the head. */
    return !score && head.len > KG_HEAD_BYTES / 2 && kg_str_has(head, "== NVPROF is profiling") ? KG_LIKELY
                                                                                                : score;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    nvprof_file file = {0};
    to->origin.producer = KG_STR("nvprof");
    kg_status status = kg_table_read(&format, &file, in, options, to, err);
    KG_FREE(file.open_ranges);
    return status;
}

static const kg_input_format formats[] = {
    {"nvprof-trace|nvprof-summary", KG_NVIDIA},
    {0},
};

const kg_reader kg_reader_nvprof = {"nvprof-trace", sniff, read_file, .formats = formats,
                                    .extensions = ".csv|.txt"};
