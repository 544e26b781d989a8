/* The results.db of rocprof v1. Its kernels are dispatch rows, or else the operations of a HIP trace. */
#include <stdio.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/word_lists.h"
#include "readers/amd/commands.h"
#include "readers/sqlite/activity.h"
#include "readers/sqlite/schemas.h"

/* Keeps the correlations that are made up for dispatch rows apart from those of HIP calls. */
#define DISPATCH_MARK (UINT64_C(1) << 63)

static bool has_column(kg_db *db, const char *table, const char *column) {
    kg_intern columns;
    kg_db_columns(db, table, &columns);
    bool found = kg_intern_find(&columns, kg_str_of(column)) != KG_NO_ID;
    kg_intern_free(&columns);
    return found;
}

/* Early versions call it A. */
static const char *dispatch_table(kg_db *db) {
    return kg_db_has(db, "KERN") ? "KERN" : "A";
}

static bool matches(kg_db *db) {
    return has_column(db, dispatch_table(db), "KernelName") || has_column(db, "OPS", "BeginNs") ||
           has_column(db, "HIP", "BeginNs") || has_column(db, "HSA", "BeginNs");
}

/* The quotes of the CSV are stored with the name. */
static uint32_t dispatched_kernel(kg_rows *rows, size_t column) {
    kg_str name = kg_cell_text(rows, column);
    if (name.len >= 2 && kg_str_starts(name, "\"") && kg_str_ends(name, "\""))
        name = kg_str_slice(name, 1, name.len - 1);
    return kg_trace_kernel(rows->db->to, KG_KIND_KERNEL, name);
}

static void read_dispatches(kg_db *db) {
    static kg_activity_columns layout = {"BeginNs",
                                         "EndNs",
                                         "KernelName",
                                         "pid",
                                         "gpu-id",
                                         "queue-id",
                                         [KG_COL_EXTRA] = "Index",
                                         [KG_COL_DETAIL] = "DispatchNs",
                                         [KG_COL_GRID] = "grd",
                                         [KG_COL_BLOCK] = "wgr",
                                         [KG_COL_REGISTERS] = "arch_vgpr|vgpr",
                                         [KG_COL_ACCUMULATORS] = "accum_vgpr",
                                         [KG_COL_SCALARS] = "sgpr",
                                         [KG_COL_SHARED] = "lds",
                                         [KG_COL_SCRATCH] = "scr",
                                         [KG_COL_SIMD_WIDTH] = "wave_size"};
    kg_trace *to = db->to;
    kg_launch launch;
    for (kg_rows rows = kg_activity_open(db, dispatch_table(db), layout); kg_activity_next(&rows, &launch);) {
        int64_t process = kg_cell_or(&rows, KG_COL_PROCESS, KG_UNKNOWN),
                issued = kg_cell_integer(&rows, KG_COL_DETAIL);
        kg_shape shape = kg_activity_shape(&rows, true);
        kg_record_process(&db->recorder, process);
        uint64_t number = (uint64_t)kg_cell_integer(&rows, KG_COL_EXTRA);
        kg_numbering_add(&to->numbering, (kg_numbering){kg_rows_have(&rows, KG_COL_EXTRA), number, number});
        launch.kernel = dispatched_kernel(&rows, KG_COL_NAME);
        launch.shape = kg_catalog_shape(&to->catalog, &shape);
        launch.lane = kg_activity_lane(&rows, process);
        if (issued > 0 && issued <= KG_MAX_TIME_NS && to->launch_count < to->launch_limit) {
            launch.correlation = DISPATCH_MARK | rows.number;
            KG_PUSH(to->calls, (kg_call){launch.correlation, issued});
        }
        kg_trace_add_launch(to, &launch);
    }
}

static bool is_counter(kg_str column) {
    static const char fixed[] = "Index|KernelName|gpu-id|queue-id|queue-index|pid|tid|grd|wgr|lds|scr|vgpr|"
                                "arch_vgpr|accum_vgpr|sgpr|fbar|wave_size|sig|obj|DispatchNs|BeginNs|EndNs|"
                                "CompleteNs|DurationNs|__section|__lane";
    return !kg_is_one_of(column, fixed);
}

/* columns[0] is the kernel's name. */
static void sum_counters(kg_db *db, const char *const *columns, size_t count) {
    for (kg_rows rows = kg_rows_open(db, dispatch_table(db), columns, count, 1); kg_rows_next(&rows);) {
        uint32_t kernel = dispatched_kernel(&rows, 0);
        double value = 0;
        for (size_t i = 1; i < count; i++)
            if (kg_cell_real(&rows, i, &value))
                kg_record_counter(&db->recorder, kernel, kg_str_of(columns[i]), rows.number, value);
    }
}

/* Returns whether there are any. */
static bool read_counters(kg_db *db) {
    kg_intern stored;
    kg_db_columns(db, dispatch_table(db), &stored);
    const char *batch[KG_MAX_SCANNED_COLUMNS] = {"KernelName"};
    size_t count = 1;
    bool any = false;
    for (size_t i = 0; i < stored.keys.count; i++) {
        if (is_counter(stored.keys.items[i]))
            batch[count++] = stored.keys.items[i].data, any = true;
        if (count == KG_COUNT(batch) || (count > 1 && i + 1 == stored.keys.count)) {
            if (!db->options->totals_only)
                sum_counters(db, batch, count);
            count = 1;
        }
    }
    kg_intern_free(&stored);
    return any;
}

/* The number after `key` in a call's printed arguments, such as "gridDimX(256)"; 0 when absent. */
static int64_t argument(kg_str arguments, const char *key) {
    size_t at = kg_str_find(arguments, key);
    if (at == KG_NOT_FOUND)
        return 0;
    kg_str rest = kg_str_slice(arguments, at + strlen(key) + 1, arguments.len);
    int64_t value = 0;
    return kg_parse_scaled(kg_str_take_digits(&rest), 0, &value) ? value : 0;
}

/* A size is three arguments, or one printed as "numBlocks({z(1) y(65) x(129})". */
static bool find_size(kg_str arguments, const char *name, int64_t size[3]) {
    size_t at = kg_str_find(arguments, name);
    if (at == KG_NOT_FOUND)
        return false;
    kg_str rest = kg_str_slice(arguments, at + strlen(name), arguments.len);
    for (size_t axis = 0; axis < 3; axis++) {
        char key[32] = {"xyz"[axis]};
        if (!kg_str_starts(rest, "("))
            snprintf(key, sizeof key, "%s%c", name, "XYZ"[axis]);
        size[axis] = kg_narrow(argument(kg_str_starts(rest, "(") ? rest : arguments, key));
    }
    return true;
}

static kg_shape shape_of_call(kg_str arguments) {
    kg_shape shape = {.bytes = (uint64_t)argument(arguments, " sizeBytes")};
    shape.known = shape.bytes ? KG_HAS_BYTES : 0;
    int64_t grid[3] = {0}, block[3] = {0};
    if (!find_size(arguments, " dimBlocks", block) && !find_size(arguments, " blockDim", block) &&
        !find_size(arguments, " localWorkSize", block))
        return shape;
    if (find_size(arguments, " numBlocks", grid) || find_size(arguments, " gridDim", grid))
        for (size_t axis = 0; axis < 3; axis++)
            grid[axis] = (int64_t)((uint64_t)grid[axis] * (uint64_t)block[axis]);
    else
        find_size(arguments, " globalWorkSize", grid);
    kg_shape_from_work_items(&shape, grid, block);
    return shape;
}

static uint64_t correlation_of(const kg_rows *rows) {
    if (!kg_rows_have(rows, KG_COL_CORRELATION))
        return 0;
    /* Early versions count from 0. */
    return kg_correlation_in(kg_cell_integer(rows, KG_COL_PROCESS),
                             (uint64_t)kg_cell_integer(rows, KG_COL_CORRELATION) + 1);
}

/* With no `shapes`, the calls are tied to nothing: HSA's numbering may collide with HIP's. */
static void read_calls(kg_db *db, const char *table, kg_number_map *shapes) {
    static kg_activity_columns layout = {
        "BeginNs", "EndNs", "Name", "proc-id|pid", [KG_COL_CORRELATION] = "Index", [KG_COL_DETAIL] = "args"};
    kg_launch call;
    for (kg_rows rows = kg_calls_open(db, table, layout); kg_activity_next(&rows, &call);) {
        call.correlation = shapes ? correlation_of(&rows) : 0;
        kg_record_api_call(db->to, kg_cell_text(&rows, KG_COL_NAME), &call);
        if (!call.correlation)
            continue;
        kg_shape shape = shape_of_call(kg_cell_text(&rows, KG_COL_DETAIL));
        kg_number_set(shapes, call.correlation, kg_catalog_shape(&db->to->catalog, &shape));
    }
}

/* Early versions also keep copies among the operations. */
static void read_operations(kg_db *db, const char *table, kg_kind usual, const kg_number_map *shapes) {
    static kg_activity_columns layout = {
        "BeginNs", "EndNs", "Name", "proc-id|pid", "dev-id", "queue-id", [KG_COL_CORRELATION] = "Index"};
    kg_launch launch;
    for (kg_rows rows = kg_activity_open(db, table, layout); kg_activity_next(&rows, &launch);) {
        kg_str name = kg_cell_text(&rows, KG_COL_NAME);
        if (kg_is_rocm_barrier(name))
            continue;
        int64_t process = kg_cell_or(&rows, KG_COL_PROCESS, KG_UNKNOWN);
        kg_kind kind = kg_is_rocm_copy(name) ? KG_KIND_COPY : usual;
        if (kind == KG_KIND_KERNEL)
            kg_record_process(&db->recorder, process);
        launch.kernel = kg_trace_kernel(db->to, kind, name);
        launch.lane = kg_activity_lane(&rows, process);
        /* A copy without a device is HSA's, and has no HIP call's number. */
        launch.correlation = kg_rows_have(&rows, KG_COL_DEVICE) ? correlation_of(&rows) : 0;
        launch.shape = (uint32_t)kg_number_get(shapes, launch.correlation);
        kg_trace_add_launch(db->to, &launch);
    }
}

static void read_ranges(kg_db *db) {
    static kg_activity_columns layout = {"BeginNs", "EndNs", "Name"};
    kg_launch range;
    for (kg_rows rows = kg_activity_open(db, "rocTX", layout); kg_activity_next(&rows, &range);)
        kg_record_range(db->to, kg_cell_text(&rows, KG_COL_NAME), range.start, range.start + range.duration);
}

static void read_results(kg_db *db) {
    kg_number_map shapes = {0};
    if (!db->options->totals_only)
        read_calls(db, "HIP", &shapes);
    bool dispatched = kg_db_has_rows(db, dispatch_table(db));
    bool timed = dispatched && has_column(db, dispatch_table(db), "BeginNs");
    if (timed)
        read_dispatches(db);
    else
        read_operations(db, "OPS", KG_KIND_KERNEL, &shapes);
    read_operations(db, "COPY", KG_KIND_COPY, &shapes);
    if (db->options->totals_only)
        read_calls(db, "HIP", NULL);
    read_calls(db, "HSA", NULL);
    if (dispatched && read_counters(db))
        db->to->origin.metric =
            kg_catalog_has(&db->to->catalog, KG_KIND_KERNEL) ? kg_counted_time : kg_no_time;
    if (!db->options->totals_only)
        read_ranges(db);
    kg_number_map_free(&shapes);
}

const kg_schema kg_schema_rocprof = {"rocprof-db", "rocprof", matches, read_results};
