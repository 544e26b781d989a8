/* The reports of `nsys stats`, as CSV and as text, one or several in a file. */
#include "base/word_lists.h"
#include "readers/nvidia/gpu_trace.h"
#include "readers/recorder.h"
#include "readers/tabular/summaries.h"
#include "readers/tabular/values.h"

enum { KILO = 1000 };
enum { CATEGORY = KG_SUM_FIELDS, GRID, BLOCK, SOURCE };
/* A column that tells a report from a plain table of names and times. */
enum { MARK = KG_CUDA_CORRELATION + 1, SECOND_MARK };

#define TRACE_FIELDS                                                                      \
    [KG_CUDA_START] = {"start", KG_NEEDED}, [KG_CUDA_DURATION] = {"duration", KG_NEEDED}, \
    [KG_CUDA_NAME] = {"name", KG_NEEDED}, [KG_CUDA_CORRELATION] = {"corrid"}
#define STATISTICS_FIELDS                                                             \
    [KG_SUM_TOTAL] = {"totaltime|time", KG_NEEDED}, [KG_SUM_MEDIAN] = {"med|median"}, \
    [KG_SUM_LEAST] = {"min|minimum"}, [KG_SUM_MOST] = {"max|maximum"}, [KG_SUM_DEVIATION] = {"stddev"}

static const kg_column_role trace_fields[] = {
    TRACE_FIELDS,
    [KG_CUDA_GRID] = {"grdx", KG_NEEDED},
    [KG_CUDA_GRID + 1] = {"grdy"},
    [KG_CUDA_GRID + 2] = {"grdz"},
    [KG_CUDA_BLOCK] = {"blkx"},
    [KG_CUDA_BLOCK + 1] = {"blky"},
    [KG_CUDA_BLOCK + 2] = {"blkz"},
    [KG_CUDA_REGISTERS] = {"regtrd"},
    [KG_CUDA_STATIC_SHARED] = {"stcsmem"},
    [KG_CUDA_DYNAMIC_SHARED] = {"dymsmem"},
    [KG_CUDA_BYTES] = {"bytes"},
    [KG_CUDA_DEVICE] = {"device"},
    [KG_CUDA_STREAM] = {"strm"},
};
static const kg_column_role api_trace_fields[] = {
    TRACE_FIELDS, [MARK] = {"result", KG_NEEDED}, [SECOND_MARK] = {"tpri", KG_NEEDED}};
static const kg_column_role range_fields[] = {TRACE_FIELDS, [MARK] = {"durchild", KG_NEEDED}};
static const kg_column_role device_summary_fields[] = {STATISTICS_FIELDS,
                                                       [KG_SUM_NAME] = {"name|operation", KG_NEEDED},
                                                       [KG_SUM_CALLS] = {"instances", KG_NEEDED},
                                                       [CATEGORY] = {"category"},
                                                       [GRID] = {"gridxyz"},
                                                       [BLOCK] = {"blockxyz"},
                                                       [SOURCE] = {"source"}};
static const kg_column_role copy_summary_fields[] = {
    STATISTICS_FIELDS, [KG_SUM_NAME] = {"operation", KG_NEEDED},
    [KG_SUM_CALLS] = {"count|operations", KG_NEEDED}};
static const kg_column_role host_summary_fields[] = {STATISTICS_FIELDS, [KG_SUM_NAME] = {"name", KG_NEEDED},
                                                     [KG_SUM_CALLS] = {"numcalls|operations", KG_NEEDED}};
/* Before 2020.4. */
static const kg_column_role old_summary_fields[] = {
    STATISTICS_FIELDS, [KG_SUM_NAME] = {"name", KG_NEEDED}, [KG_SUM_CALLS] = {"calls", KG_NEEDED}};
static const kg_column_role range_summary_fields[] = {
    STATISTICS_FIELDS, [KG_SUM_NAME] = {"range", KG_NEEDED}, [KG_SUM_CALLS] = {"instances", KG_NEEDED}};

static void note_cut_name(kg_tabular *table, kg_str name) {
    if (kg_str_ends(name, "\u2026"))
        kg_notes_add(&table->to->notes, "cut-names",
                     "%s: nsys cut long names short, so kernels that start alike are one row; "
                     "`nsys stats --format csv` keeps them whole",
                     kg_source_name(table->in));
}

static kg_status read_trace_row(kg_tabular *table, kg_error *err) {
    kg_str name;
    kg_launch launch;
    KG_TRY(kg_table_name(table, KG_CUDA_NAME, &name, err));
    KG_TRY(kg_read_cuda_times(table, &launch, err));
    kg_kind kind = KG_KIND_KERNEL;
    if (kg_is_missing(kg_table_text(table, KG_CUDA_GRID))) {
        kind = kg_str_starts(name, "Graph") ? KG_KIND_GRAPH : kg_cuda_kind(name);
        if (kind == KG_KIND_KERNEL && !kg_is_missing(kg_table_text(table, KG_CUDA_BLOCK)))
            return kg_table_fail(table, err, KG_FIX_EXPORT_AGAIN, "this kernel's grid is missing");
        if (kind == KG_KIND_KERNEL || kind == KG_KIND_COUNT) {
            kg_notes_add(&table->to->notes, "skipped-events",
                         "%s: rows that are no kernel, graph or copy were left out",
                         kg_source_name(table->in));
            return KG_OK;
        }
    }
    note_cut_name(table, name);
    kg_add_cuda_launch(table, kind, name, KILO, &launch);
    return KG_OK;
}

static kg_status read_api_call(kg_tabular *table, kg_error *err) {
    kg_str name;
    kg_launch call;
    KG_TRY(kg_table_name(table, KG_CUDA_NAME, &name, err));
    KG_TRY(kg_read_cuda_times(table, &call, err));
    kg_record_api_call(table->to, name, &call);
    return KG_OK;
}

static kg_status read_range(kg_tabular *table, kg_error *err) {
    kg_str name = kg_table_text(table, KG_CUDA_NAME);
    kg_launch range;
    KG_TRY(kg_read_cuda_times(table, &range, err));
    kg_str_take_prefix(&name, ":"); /* the default domain */
    kg_record_range(table->to, name, range.start, range.start + range.duration);
    return KG_OK;
}

static kg_status read_device_summary(kg_tabular *table, kg_error *err) {
    kg_str category = kg_table_text(table, CATEGORY);
    kg_held_summary row;
    kg_shape shape = {.known = KG_HAS_GRID};
    KG_TRY(kg_read_summary(table, KG_STR("ns"), &row, err));
    row.kind = kg_str_has(category, "API") ? KG_KIND_API : kg_cuda_kind(row.name);
    if (kg_parse_triple(kg_table_text(table, GRID), shape.grid) &&
        kg_parse_triple(kg_table_text(table, BLOCK), shape.block))
        row.summary.shape = kg_catalog_shape(&table->to->catalog, &shape);
    note_cut_name(table, row.name);
    kg_hold_summary(table, &row);
    return KG_OK;
}

/* CUDA's calls share their header with those of the operating system, and old copies with both. */
static kg_status read_other_summary(kg_tabular *table, kg_error *err) {
    kg_held_summary row;
    KG_TRY(kg_read_summary(table, KG_STR("ns"), &row, err));
    row.kind = kg_names_api_call(row.name) ? KG_KIND_API : kg_cuda_kind(row.name);
    if (row.kind != KG_KIND_KERNEL)
        kg_hold_summary(table, &row);
    return KG_OK;
}

static kg_status end_table_at_title(kg_tabular *table, kg_str line, kg_error *err) {
    (void)err;
    if (kg_starts_with_one_of(line, "Processing [|Running [|Exporting [") ||
        kg_str_ends(line, "' stats report"))
        table->layout = NULL;
    return KG_OK;
}

/* MPI's report has a Source. */
static bool is_about_the_device(const kg_tabular *table) {
    return !kg_table_has(table, SOURCE);
}

static const kg_layout layouts[] = {
    {"nsys-trace", KG_FIELDS(trace_fields), read_trace_row, .independent_rows = true},
    {"nsys-summary", KG_FIELDS(device_summary_fields), read_device_summary, is_about_the_device},
    {"nsys-other", KG_FIELDS(api_trace_fields), read_api_call, .independent_rows = true},
    {"nsys-other", KG_FIELDS(range_fields), read_range},
    {"nsys-other", KG_FIELDS(copy_summary_fields), read_other_summary},
    {"nsys-other", KG_FIELDS(host_summary_fields), read_other_summary},
    {"nsys-other", KG_FIELDS(old_summary_fields), read_other_summary, .weak = true},
    {"nsys-other", KG_FIELDS(range_summary_fields)},
};
static const kg_table_format format = {KG_FIELDS(layouts), true, end_table_at_title};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head) == KG_SURE ? KG_SURE : KG_NO;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    to->origin.producer = KG_STR("Nsight Systems");
    return kg_table_read(&format, NULL, in, options, to, err);
}

static const kg_input_format formats[] = {
    {"nsys-trace|nsys-summary", KG_NVIDIA},
    {"nsys-other", KG_NVIDIA, .side_table = true},
    {0},
};

const kg_reader kg_reader_nsys_stats = {
    "nsys-summary",
    sniff,
    read_file,
    .formats = formats,
    .extensions = ".csv|.tsv|.txt",
    .table_words = "api|cpu|cuda|cudaapisum|cudaapitrace|dx11|dx12|exec|faults|gb|gpu|gpukernsum|"
                   "gpumemsizesum|gpumemtimesum|gpusum|gputrace|kern|kernexecsum|khr|mem|nvtx|"
                   "nvtxppsum|nvtxsum|openacc|openaccsum|opengl|openmp|osrt|osrtsum|page|pix|proj|"
                   "pushpop|queue|range|size|startend|sum|syscall|time|total|trace|um|vulkan|wddm"};
