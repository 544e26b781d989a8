/* The other traces of rocprofv2 and rocprofv3: API calls, ROCTx ranges, copies and mixed device activity. */
#include "readers/amd/commands.h"
#include "readers/amd/dispatch.h"
#include "readers/amd/folders.h"
#include "readers/recorder.h"
#include "readers/tabular/values.h"

enum { START, END, CORRELATION, NAME, GROUP, PROCESS, KERNEL, SOURCE, DESTINATION, BYTES };

#define SPAN_FIELDS                                     \
    [START] = {"starttimestamp", KG_NEEDED | KG_TIMED}, \
    [END] = {"endtimestamp|stoptimestamp", KG_NEEDED | KG_TIMED}, [CORRELATION] = {"correlationid"}

static const kg_column_role call_fields[] = {SPAN_FIELDS, [NAME] = {"function", KG_NEEDED},
                                             [GROUP] = {"domain", KG_NEEDED}, [PROCESS] = {"processid|pid"}};
static const kg_column_role activity_fields[] = {SPAN_FIELDS, [NAME] = {"operation", KG_NEEDED},
                                                 [GROUP] = {"domain", KG_NEEDED}, [KERNEL] = {"kernelname"}};
static const kg_column_role copy_fields[] = {
    SPAN_FIELDS, [NAME] = {"direction", KG_NEEDED}, [SOURCE] = {"sourceagentid"},
    [DESTINATION] = {"destinationagentid"}, [BYTES] = {"bytes|size"}};
/* Allocations, scratch memory and events. */
static const kg_column_role other_fields[] = {
    SPAN_FIELDS, [NAME] = {"operation", KG_NEEDED}, [GROUP] = {"kind", KG_NEEDED}};

static kg_status read_span(kg_tabular *table, kg_launch *launch, kg_error *err) {
    *launch = (kg_launch){0};
    kg_table_integer(table, CORRELATION, &launch->correlation);
    return kg_table_span(table, START, END, KG_STR("ns"), launch, err);
}

static kg_status read_call(kg_tabular *table, kg_error *err) {
    kg_trace *to = table->to;
    kg_str domain = kg_table_text(table, GROUP), name = kg_table_text(table, NAME);
    kg_launch call;
    KG_TRY(read_span(table, &call, err));
    kg_table_take_process(table, PROCESS);
    if (kg_str_has_any_case(domain, "MARKER") || kg_str_has_any_case(domain, "ROCTX")) {
        kg_record_range(to, name, call.start, call.start + call.duration);
    } else if (kg_str_has_any_case(domain, "HIP") || kg_str_has_any_case(domain, "HSA") ||
               kg_names_api_call(name)) {
        KG_TRY(kg_table_name(table, NAME, &name, err));
        kg_record_api_call(to, name, &call);
    }
    return KG_OK;
}

static kg_status read_activity(kg_tabular *table, kg_error *err) {
    kg_str operation = kg_table_text(table, NAME), kernel = kg_table_text(table, KERNEL);
    kg_launch launch;
    KG_TRY(read_span(table, &launch, err));
    if (kg_is_rocm_copy(operation) || kg_str_starts(operation, "Copy") || kg_str_starts(operation, "COPY"))
        launch.kernel = kg_trace_kernel(table->to, KG_KIND_COPY, operation);
    else if (kernel.len && !kg_is_rocm_barrier(operation))
        launch.kernel = kg_trace_kernel(table->to, KG_KIND_KERNEL, kernel);
    else
        return KG_OK;
    kg_trace_add_launch(table->to, &launch);
    return KG_OK;
}

static kg_status read_copy(kg_tabular *table, kg_error *err) {
    kg_launch copy;
    kg_str name;
    kg_shape shape = {0};
    KG_TRY(read_span(table, &copy, err));
    KG_TRY(kg_table_name(table, NAME, &name, err));
    kg_str device = kg_table_text(table, kg_copy_direction(name) == KG_COPY_TO_DEVICE ? DESTINATION : SOURCE);
    shape.known = kg_table_bytes(table, BYTES, 1024, &shape.bytes) ? KG_HAS_BYTES : 0;
    copy.kernel = kg_trace_kernel(table->to, KG_KIND_COPY, name);
    copy.shape = kg_catalog_shape(&table->to->catalog, &shape);
    copy.lane = kg_table_lane(table, kg_agent_id(device), KG_STR("copies"));
    kg_trace_add_launch(table->to, &copy);
    return KG_OK;
}

static const kg_layout layouts[] = {
    {"rocprofv2-activity", KG_FIELDS(activity_fields), read_activity, .independent_rows = true},
    {"rocprof-api-trace", KG_FIELDS(call_fields), read_call, .independent_rows = true},
    {"rocprofv3-copy-trace", KG_FIELDS(copy_fields), read_copy, .independent_rows = true},
    {"rocprofv3-other-trace", KG_FIELDS(other_fields)},
};
static const kg_table_format format = {KG_FIELDS(layouts)};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    return kg_table_read(&format, NULL, in, options, to, err);
}

static const kg_input_format formats[] = {
    {"rocprofv2-activity", KG_ROCPROF_FORMAT},
    {"rocprof-api-trace|rocprofv3-copy-trace|rocprofv3-other-trace", KG_ROCPROF_FORMAT, .side_table = true},
    {0},
};

const kg_reader kg_reader_rocprof_activity = {"rocprof-api-trace", sniff, read_file, .formats = formats,
                                              .extensions = ".csv"};
