/* The statistics of rocprof and rocprofv3. Kernels, API calls, copies and markers share one header. */
#include "base/word_lists.h"
#include "readers/amd/commands.h"
#include "readers/amd/folders.h"
#include "readers/recorder.h"
#include "readers/tabular/summaries.h"
#include "readers/tabular/values.h"

enum { AVERAGE = KG_SUM_FIELDS, WORK_DOMAIN };

static const kg_column_role fields[] = {
    [KG_SUM_NAME] = {"name|kernelname", KG_NEEDED},
    [KG_SUM_CALLS] = {"calls", KG_NEEDED},
    [KG_SUM_TOTAL] = {"totalduration|duration", KG_NEEDED | KG_TIMED},
    [KG_SUM_MEDIAN] = {"median", KG_TIMED},
    [KG_SUM_LEAST] = {"min", KG_TIMED},
    [KG_SUM_MOST] = {"max", KG_TIMED},
    [KG_SUM_DEVIATION] = {"stddev", KG_TIMED},
    [AVERAGE] = {"average", KG_NEEDED | KG_TIMED},
    [WORK_DOMAIN] = {"domain"},
};

/* Omniperf's analysis writes pmc_kernel_top.csv. */
static const kg_column_role top_kernel_fields[] = {
    [KG_SUM_NAME] = {"kernelname", KG_NEEDED},      [KG_SUM_CALLS] = {"count", KG_NEEDED},
    [KG_SUM_TOTAL] = {"sum", KG_NEEDED | KG_TIMED}, [KG_SUM_MEDIAN] = {"median", KG_NEEDED | KG_TIMED},
    [AVERAGE] = {"mean", KG_NEEDED | KG_TIMED},
};

/* The rows of domain_stats.csv, and of the files on memory. */
static bool names_other_work(kg_str name) {
    return kg_starts_with_one_of(name, "KERNEL_DISPATCH|MEMORY_ALLOCATION|SCRATCH_MEMORY|KFD_") ||
           kg_is_one_of(name, "MEMORY_COPY|HIP_API|HSA_API|MARKER_API|RCCL_API");
}

/* A marker can have any name, so only the name of its file tells it from a kernel. */
static bool is_other_file(kg_str file) {
    return kg_has_one_of(file, "marker_api_stats|marker_stats|markers_summary|domain_stats|domain_summary|"
                               "rccl_api_stats|rocdecode_api_stats|rocjpeg_api_stats|ompt_stats");
}

static kg_status read_row(kg_tabular *table, kg_error *err) {
    kg_held_summary row;
    KG_TRY(kg_read_summary(table, KG_STR("ns"), &row, err));
    kg_str domain = kg_table_text(table, WORK_DOMAIN);
    /* Where the profiler says that these are kernels, their names do not matter. */
    if (kg_str_starts(domain, "KERNEL") || kg_str_has(kg_table_file_name(table), "kernel_stats")) {
        kg_hold_summary(table, &row);
        return KG_OK;
    }
    if (kg_is_rocm_barrier(row.name) || names_other_work(row.name) ||
        is_other_file(kg_table_file_name(table)))
        return KG_OK;
    if (kg_is_rocm_copy(row.name) || kg_str_is(row.name, "async-copy") || kg_str_is(domain, "MEMORY_COPY"))
        row.kind = KG_KIND_COPY;
    else if (kg_str_starts(domain, "HIP") || kg_str_starts(domain, "HSA"))
        row.kind = KG_KIND_API;
    else if (domain.len)
        return KG_OK;
    kg_hold_summary(table, &row);
    return KG_OK;
}

/* One kernel may be named like an API call, so the table is judged as a whole. */
static bool lists_api_calls(const kg_tabular *table) {
    size_t calls = 0, others = 0;
    kg_str file = kg_table_file_name(table);
    if (kg_table_has(table, WORK_DOMAIN) || kg_str_has(file, "kernel_stats"))
        return false;
    KG_EACH (row, table->held)
        *(kg_names_api_call(row->name) ? &calls : &others) += 1;
    return calls && (!others || kg_has_one_of(file, "hip_stats|hsa_stats|api_stats"));
}

static kg_status end(kg_tabular *table, kg_error *err) {
    static const char *const side_tables[] = {[KG_KIND_COPY] = "rocprof-copy-stats",
                                              [KG_KIND_API] = "rocprof-api-stats",
                                              [KG_KIND_COUNT] = "rocprof-other-stats"};
    bool api_calls = lists_api_calls(table);
    kg_kind first_kind = KG_KIND_COUNT;
    (void)err;
    KG_EACH (row, table->held) {
        row->kind = api_calls ? KG_KIND_API : row->kind;
        first_kind = KG_MIN(first_kind, row->kind);
    }
    if (side_tables[first_kind])
        table->to->origin.format = kg_str_of(side_tables[first_kind]);
    return KG_OK;
}

static bool has_domains(const kg_tabular *table) {
    return kg_table_has(table, WORK_DOMAIN);
}

static bool has_spread(const kg_tabular *table) {
    return kg_table_has(table, KG_SUM_LEAST);
}

static const kg_layout layouts[] = {
    {"rocprofv3-summary", KG_FIELDS(fields), read_row, has_domains},
    {"rocprofv3-stats", KG_FIELDS(fields), read_row, has_spread},
    {"rocprof-stats", KG_FIELDS(fields), read_row},
    /* The analysis also prints this table, with its names broken over lines. */
    {"rocprof-compute-top", KG_FIELDS(top_kernel_fields), read_row, kg_table_is_csv},
};
static const kg_table_format format = {KG_FIELDS(layouts), .end = end};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    return kg_table_read(&format, NULL, in, options, to, err);
}

static const kg_input_format formats[] = {
    {"rocprofv3-summary|rocprofv3-stats|rocprof-stats|rocprof-compute-top", KG_ROCPROF_FORMAT},
    {"rocprof-copy-stats|rocprof-api-stats|rocprof-other-stats", KG_ROCPROF_FORMAT, .side_table = true},
    {0},
};

const kg_reader kg_reader_rocprof_stats = {"rocprof-stats", sniff, read_file, .formats = formats,
                                           .extensions = ".csv|.txt"};
