/* What `nvprof --export-profile` writes, and the Visual Profiler opens: .nvvp, .prof. */
#include <inttypes.h>
#include <stdio.h>

#include "readers/sqlite/cuda_functions.h"
#include "readers/sqlite/cupti.h"
#include "readers/sqlite/schemas.h"

static bool matches(kg_db *db) {
    return kg_db_has(db, "StringTable");
}

static void read_calls(kg_db *db, const char *table, const char *api, const char *(*name_of)(int64_t id)) {
    static kg_activity_columns layout = {"start", "end", "cbid",
                                         "processId", [KG_COL_CORRELATION] = "correlationId"};
    kg_launch call;
    for (kg_rows rows = kg_calls_open(db, table, layout); kg_activity_next(&rows, &call);) {
        int64_t id = kg_cell_integer(&rows, KG_COL_NAME);
        const char *name = name_of(id);
        char numbered[64];
        if (!name)
            snprintf(numbered, sizeof numbered, "CUDA %s call %" PRId64, api, id);
        kg_record_process(&db->recorder, kg_cell_or(&rows, KG_COL_PROCESS, KG_UNKNOWN));
        call.correlation = (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION);
        kg_record_api_call(db->to, kg_str_of(name ? name : numbered), &call);
    }
}

/* The table also has page faults and throttling, which move nothing. */
static void read_migrations(kg_db *db) {
    static kg_activity_columns layout = {"start", "end", "counterKind", [KG_COL_BYTES] = "value"};
    static const char *const names[] = {[1] = "[Unified Memory Memcpy HtoD]",
                                        [2] = "[Unified Memory Memcpy DtoH]",
                                        [8] = "[Unified Memory Memcpy DtoD]"};
    /* Before CUDA 8 these were running totals with one stamp. */
    kg_rows rows = kg_rows_open(db, "CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER", layout, KG_COL_COUNT, 0);
    if (!kg_rows_have(&rows, KG_COL_START) || !kg_rows_have(&rows, KG_COL_END))
        kg_rows_close(&rows);
    for (kg_launch copy; kg_activity_next(&rows, &copy);) {
        uint64_t kind = (uint64_t)kg_cell_integer(&rows, KG_COL_NAME);
        if (kind >= KG_COUNT(names) || !names[kind])
            continue;
        kg_shape shape = kg_activity_shape(&rows, false);
        copy.kernel = kg_trace_kernel(db->to, KG_KIND_COPY, kg_str_of(names[kind]));
        copy.shape = kg_catalog_shape(&db->to->catalog, &shape);
        kg_trace_add_launch(db->to, &copy);
    }
}

/* An NVTX range is two rows with one id, of which the first has the name. */
static void read_ranges(kg_cupti *cupti) {
    enum { FLAGS, TIME, ID, NAME };
    enum { STARTS = 2, ENDS = 4 };
    static const char *const columns[] = {"flags", "timestamp", "id", "name"};
    typedef struct {
        int64_t start, name;
    } started;
    KG_VEC(started) starts = {0};
    kg_number_map by_id = {0};
    for (int64_t pass = STARTS; pass <= ENDS; pass *= 2) {
        kg_rows rows = KG_ROWS(cupti->db, "CUPTI_ACTIVITY_KIND_MARKER", columns, 4);
        for (int64_t time = 0; kg_rows_next(&rows);) {
            if (!(kg_cell_integer(&rows, FLAGS) & pass) || !kg_cell_time(&rows, TIME, &time))
                continue;
            uint64_t id = (uint64_t)kg_cell_integer(&rows, ID), found = kg_number_get(&by_id, id);
            if (pass == STARTS) {
                KG_PUSH(starts, (started){time, kg_cell_integer(&rows, NAME)});
                kg_number_set(&by_id, id, starts.count);
            } else if (found && starts.items) {
                const started *range = &starts.items[found - 1];
                kg_record_range(cupti->db->to, kg_name_of(&cupti->strings, range->name), range->start, time);
            }
        }
    }
    kg_number_map_free(&by_id);
    KG_FREE(starts);
}

static void read_devices(kg_cupti *cupti) {
    static const char *const columns[KG_GPU_COUNT] = {"id",
                                                      "name",
                                                      "computeCapabilityMajor",
                                                      "computeCapabilityMinor",
                                                      "numMultiprocessors",
                                                      "globalMemoryBandwidth"};
    for (kg_rows rows = KG_ROWS(cupti->db, "CUPTI_ACTIVITY_KIND_DEVICE", columns, 2); kg_rows_next(&rows);)
        kg_cupti_describe_device(cupti, &rows, kg_cell_integer(&rows, KG_GPU_ID),
                                 kg_name_of(&cupti->strings, kg_cell_integer(&rows, KG_GPU_NAME)));
}

static void read_profile(kg_db *db) {
    kg_cupti cupti = {db, {db, "StringTable", {"_id_", "value"}}, true};
    kg_cupti_read_device_work(&cupti);
    read_migrations(db);
    read_calls(db, "CUPTI_ACTIVITY_KIND_RUNTIME", "runtime", kg_cuda_runtime_function);
    read_calls(db, "CUPTI_ACTIVITY_KIND_DRIVER", "driver", kg_cuda_driver_function);
    if (!db->options->totals_only)
        read_ranges(&cupti);
    read_devices(&cupti);
    /* The counters themselves have no names in the file, only numbers that depend on the device. */
    if (kg_db_has_rows(db, "CUPTI_ACTIVITY_KIND_METRIC") || kg_db_has_rows(db, "CUPTI_ACTIVITY_KIND_EVENT"))
        db->to->origin.metric = kg_counted_time;
    kg_names_free(&cupti.strings);
}

const kg_schema kg_schema_nvprof = {"nvprof-db", "nvprof", matches, read_profile};
