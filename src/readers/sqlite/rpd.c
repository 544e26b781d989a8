/* The .rpd file of rocmProfileData. Its own views miss kernels, so the tables are read. */
#include "readers/amd/commands.h"
#include "readers/sqlite/activity.h"
#include "readers/sqlite/names.h"
#include "readers/sqlite/schemas.h"

typedef struct {
    kg_db *db;
    kg_names strings;
    kg_number_map in_work_items; /* the calls that give their grid so */
    kg_number_map shapes;        /* by call */
    kg_number_map calls;         /* by operation */
} rpd;

static bool matches(kg_db *db) {
    return kg_db_has(db, "rocpd_op");
}

/* The table also holds the user's ranges, and the tracer's own overhead. */
static void read_calls(rpd *file) {
    static kg_activity_columns layout = {
        "start", "end", "apiName_id", "pid", [KG_COL_CORRELATION] = "id", [KG_COL_DETAIL] = "args_id"};
    kg_db *db = file->db;
    kg_names arguments = {
        db, kg_db_has(db, "rocpd_ustring") ? "rocpd_ustring" : "rocpd_string", {"id", "string"}};
    kg_launch call;
    for (kg_rows rows = kg_calls_open(db, "rocpd_api", layout); kg_activity_next(&rows, &call);) {
        kg_str name = kg_name_of(&file->strings, kg_cell_integer(&rows, KG_COL_NAME));
        uint64_t id = (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION);
        kg_record_process(&db->recorder, kg_cell_or(&rows, KG_COL_PROCESS, KG_UNKNOWN));
        if (kg_named_api_call(&file->strings, &rows, KG_COL_NAME, &call.kernel)) {
            kg_trace_add_api_call(db->to, call.kernel, call.start, call.duration, id);
            if (kg_str_is(name, "hipExtModuleLaunchKernel") || kg_str_is(name, "hipHccModuleLaunchKernel"))
                kg_number_set(&file->in_work_items, id, 1);
        } else if (kg_rows_have(&rows, KG_COL_DETAIL) && kg_str_is(name, "UserMarker")) {
            kg_record_range(db->to, kg_name_of(&arguments, kg_cell_integer(&rows, KG_COL_DETAIL)), call.start,
                            call.start + call.duration);
        }
    }
    kg_names_free(&arguments);
}

static void read_shapes(rpd *file, const char *table) {
    static kg_activity_columns layout = {
        [KG_COL_CORRELATION] = "api_ptr_id",
        [KG_COL_BYTES] = "size",
        [KG_COL_GRID] = "gridX",
        "gridY",
        "gridZ",
        [KG_COL_BLOCK] = "workgroupX",
        "workgroupY",
        "workgroupZ",
        [KG_COL_SHARED] = "groupSegmentSize",
        [KG_COL_SCRATCH] = "privateSegmentSize",
    };
    for (kg_rows rows = kg_activity_open(file->db, table, layout); kg_rows_next(&rows);) {
        uint64_t call = (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION);
        kg_shape shape = kg_activity_shape(&rows, kg_number_get(&file->in_work_items, call));
        /* A graph launch has a row of zeros. */
        if (shape.bytes || shape.known & KG_HAS_GRID)
            kg_number_set(&file->shapes, call, kg_catalog_shape(&file->db->to->catalog, &shape));
    }
}

static void read_ties(rpd *file) {
    static const char *const columns[] = {"op_id", "api_id"};
    for (kg_rows rows = KG_ROWS(file->db, "rocpd_api_ops", columns, 2); kg_rows_next(&rows);)
        kg_number_set(&file->calls, (uint64_t)kg_cell_integer(&rows, 0), (uint64_t)kg_cell_integer(&rows, 1));
}

static bool is_kernel(kg_str type) {
    return kg_str_is(type, "KernelExecution") || kg_str_is(type, "Task") || kg_str_is(type, "Kernel") ||
           kg_str_is(type, "ConcurrentKernel") || kg_str_starts(type, "KERNEL_DISPATCH");
}

static void read_operations(rpd *file) {
    static kg_activity_columns layout = {
        "start", "end", "description_id", "id", "gpuId", "queueId", [KG_COL_EXTRA] = "opType_id"};
    kg_db *db = file->db;
    uint64_t unknown = 0;
    kg_launch launch;
    for (kg_rows rows = kg_activity_open(db, "rocpd_op", layout); kg_activity_next(&rows, &launch);) {
        kg_str type = kg_name_of(&file->strings, kg_cell_integer(&rows, KG_COL_EXTRA));
        kg_kind kind = is_kernel(type) ? KG_KIND_KERNEL : KG_KIND_COPY;
        if (!type.data)
            kg_rows_reject(&rows, KG_COL_EXTRA, "refers to a name that is missing");
        if (kind == KG_KIND_COPY && !kg_is_rocm_copy(type)) {
            unknown += !kg_is_rocm_barrier(type);
            continue;
        }
        bool described = kind == KG_KIND_KERNEL;
        if (!kg_named_kernel(&file->strings, kind, &rows, described ? KG_COL_NAME : KG_COL_EXTRA,
                             &launch.kernel))
            continue;
        if (!db->to->catalog.kernels.items[launch.kernel].name.len)
            launch.kernel = kg_trace_kernel(db->to, kind, type);
        /* The upper half of an id numbers the process. */
        int64_t id = kg_cell_integer(&rows, KG_COL_PROCESS);
        launch.lane = kg_activity_lane(&rows, (int64_t)((uint64_t)id >> 32));
        launch.correlation = kg_number_get(&file->calls, (uint64_t)id);
        launch.shape = (uint32_t)kg_number_get(&file->shapes, launch.correlation);
        kg_trace_add_launch(db->to, &launch);
    }
    kg_ledger_record(&db->to->ledger, KG_LOST_PLACE, unknown, unknown + db->to->launch_count);
}

static void read_trace(kg_db *db) {
    rpd file = {db, {db, "rocpd_string", {"id", "string"}}};
    if (!db->options->totals_only) {
        read_calls(&file);
        read_shapes(&file, "rocpd_kernelapi");
        read_shapes(&file, "rocpd_copyapi");
        read_ties(&file);
    }
    read_operations(&file);
    if (db->options->totals_only)
        read_calls(&file);
    kg_names_free(&file.strings);
    kg_number_map_free(&file.in_work_items);
    kg_number_map_free(&file.shapes);
    kg_number_map_free(&file.calls);
}

const kg_schema kg_schema_rpd = {"rpd", "rocmProfileData", matches, read_trace};
