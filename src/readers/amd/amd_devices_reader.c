/* Tables about devices: rocprofv3's agent_info.csv, and Omniperf's sysinfo.csv and roofline.csv. */
#include "readers/amd/folders.h"
#include "readers/recorder.h"
#include "readers/tabular/values.h"

/* Omniperf's device numbers are not those of its dispatch tables. */
#define EVERY_DEVICE KG_STR("*")

enum { MODEL, ARCHITECTURE, UNITS, DIES, NODE, LOGICAL_NODE, TYPE, RELEASE };
enum { BANDWIDTH, FLOPS };

static const kg_column_role agent_fields[] = {
    [MODEL] = {"productname"},
    [ARCHITECTURE] = {"name"},
    [UNITS] = {"cucount"},
    [DIES] = {"numxcc"},
    [NODE] = {"nodeid", KG_NEEDED},
    [LOGICAL_NODE] = {"logicalnodeid"},
    [TYPE] = {"agenttype", KG_NEEDED},
};
static const kg_column_role system_fields[] = {
    [MODEL] = {"gpumodel|name"},
    [ARCHITECTURE] = {"gpuarch|gpusoc", KG_NEEDED},
    [UNITS] = {"cupergpu|numcu", KG_NEEDED},
    [DIES] = {"numxcd"},
    [RELEASE] = {"rocmversion|hostrocmver", KG_VERBATIM},
};
static const kg_column_role roofline_fields[] = {
    [BANDWIDTH] = {"hbmbw", KG_NEEDED},
    [FLOPS + KG_VECTOR_FP32] = {"fp32flops", KG_NEEDED},
    [FLOPS + KG_VECTOR_FP16] = {"fp16flops"},
    [FLOPS + KG_VECTOR_FP64] = {"fp64flops"},
    [FLOPS + KG_MATRIX_FP4] = {"mfmaf6f4flops|mfmaflopsf6f4|mfmaf4flops"},
    [FLOPS + KG_MATRIX_FP8] = {"mfmaf8flops"},
    [FLOPS + KG_MATRIX_FP16] = {"mfmaf16flops"},
    [FLOPS + KG_MATRIX_BF16] = {"mfmabf16flops"},
    [FLOPS + KG_MATRIX_FP32] = {"mfmaf32flops"},
    [FLOPS + KG_MATRIX_FP64] = {"mfmaf64flops"},
};

static kg_device *device_named(kg_tabular *table, kg_str id) {
    uint32_t device = kg_catalog_device(&table->to->catalog, id);
    return &table->to->catalog.devices.items[device];
}

static void describe(kg_tabular *table, kg_device *device) {
    device->model = kg_trace_keep(table->to, kg_known_model(kg_table_text(table, MODEL)));
    device->architecture = kg_trace_keep(table->to, kg_table_text(table, ARCHITECTURE));
    kg_table_size(table, UNITS, &device->compute_units);
    kg_table_size(table, DIES, &device->dies);
}

/* Traces name an agent by its logical node; the first releases used the node. */
static kg_status read_agent(kg_tabular *table, kg_error *err) {
    kg_str logical = kg_table_text(table, LOGICAL_NODE);
    uint64_t node;
    KG_TRY(kg_table_count(table, NODE, &node, err));
    if (!kg_str_is_any_case(kg_table_text(table, TYPE), "gpu"))
        return KG_OK;
    if (logical.len)
        describe(table, device_named(table, logical));
    kg_device *by_node = device_named(table, kg_table_text(table, NODE));
    if (!by_node->architecture.len)
        describe(table, by_node);
    return KG_OK;
}

static kg_status read_system(kg_tabular *table, kg_error *err) {
    kg_str release = kg_table_text(table, RELEASE);
    (void)err;
    describe(table, device_named(table, EVERY_DEVICE));
    if (release.len)
        table->to->origin.producer =
            kg_str_of(kg_arena_printf(&table->to->catalog.arena, "ROCm %.*s", KG_FMT(release)));
    return KG_OK;
}

static kg_status read_roofline(kg_tabular *table, kg_error *err) {
    kg_device *device = device_named(table, EVERY_DEVICE);
    (void)err;
    if (!table->row_count) {
        kg_table_number(table, kg_table_text(table, BANDWIDTH), &device->peak_gigabytes);
        for (int kind = 0; kind < KG_ARITHMETIC_COUNT; kind++)
            kg_table_number(table, kg_table_text(table, FLOPS + kind), &device->peak_gflops[kind]);
    }
    return KG_OK;
}

static const kg_layout layouts[] = {
    {"rocprofv3-agents", KG_FIELDS(agent_fields), read_agent},
    {"omniperf-sysinfo", KG_FIELDS(system_fields), read_system},
    {"omniperf-roofline", KG_FIELDS(roofline_fields), read_roofline},
};
static const kg_table_format format = {KG_FIELDS(layouts)};

static kg_score sniff(kg_str head) {
    return kg_table_sniff(&format, head);
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    to->origin.metric = kg_no_time;
    return kg_table_read(&format, NULL, in, options, to, err);
}

static const kg_input_format formats[] = {
    {"rocprofv3-agents", KG_ROCPROF_FORMAT, .side_table = true},
    {"omniperf-sysinfo|omniperf-roofline", KG_AMD, .side_table = true},
    {0},
};

const kg_reader kg_reader_amd_devices = {"rocprofv3-agents", sniff, read_file, .formats = formats,
                                         .extensions = ".csv"};
