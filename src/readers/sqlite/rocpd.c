/* The rocpd database of rocprofv3 and rocprofiler-systems. Each process has a set of tables with a suffix of
 * its own; the plain names are views over them. */
#include <json-c/json.h>

#include "readers/sqlite/activity.h"
#include "readers/sqlite/names.h"
#include "readers/sqlite/schemas.h"

static const char DISPATCHES[] = "rocpd_kernel_dispatch";

typedef struct {
    kg_db *db;
    kg_str suffix;
    int64_t ordinal; /* among the sets of tables */
    kg_names strings;
    kg_number_map devices;      /* agent -> 1 + device number; GPUs only */
    kg_number_map registers;    /* symbol -> a shape that has only those */
    kg_number_map correlations; /* by event */
    kg_number_map markers;      /* event -> 1 + text id of the message */
    kg_number_map kernels;      /* event -> 1 + kernel */
} process;

static const char *table_of(const process *run, const char *stem) {
    return kg_arena_printf(&run->db->arena, "%s%.*s", stem, KG_FMT(run->suffix));
}

static bool matches(kg_db *db) {
    KG_EACH (table, db->tables.keys)
        if (kg_str_starts(*table, DISPATCHES))
            return true;
    return false;
}

static json_object *parse_extra(kg_rows *rows, size_t column) {
    enum { MOST_BYTES = 1 << 20 };
    kg_str text = kg_cell_text(rows, column);
    return text.len > 2 && text.len < MOST_BYTES ? json_tokener_parse(text.data) : NULL;
}

static void read_agents(process *run) {
    enum { ID, TYPE, NUMBER, MODEL, ARCHITECTURE, EXTRA };
    static const char *const columns[] = {"id",           "type", "logical_index|id",
                                          "product_name", "name", "extdata"};
    for (kg_rows rows = KG_ROWS(run->db, table_of(run, "rocpd_info_agent"), columns, 2);
         kg_rows_next(&rows);) {
        if (!kg_str_is(kg_cell_text(&rows, TYPE), "GPU"))
            continue;
        uint32_t number = kg_narrow(kg_cell_integer(&rows, kg_cell_is_null(&rows, NUMBER) ? ID : NUMBER));
        kg_number_set(&run->devices, (uint64_t)kg_cell_integer(&rows, ID), (uint64_t)number + 1);
        kg_device *device = kg_record_device(run->db->to, number, kg_cell_text(&rows, MODEL),
                                             kg_cell_text(&rows, ARCHITECTURE));
        json_object *extra = parse_extra(&rows, EXTRA);
        device->compute_units = kg_narrow(json_object_get_int64(json_object_object_get(extra, "cu_count")));
        device->dies = kg_narrow(json_object_get_int64(json_object_object_get(extra, "num_xcc")));
        json_object_put(extra);
    }
}

static void read_registers(process *run) {
    static kg_activity_columns layout = {[KG_COL_NAME] = "id",
                                         [KG_COL_REGISTERS] = "arch_vgpr_count",
                                         [KG_COL_ACCUMULATORS] = "accum_vgpr_count",
                                         [KG_COL_SCALARS] = "sgpr_count"};
    kg_rows rows = kg_activity_open(run->db, table_of(run, "rocpd_info_kernel_symbol"), layout);
    while (kg_rows_next(&rows)) {
        kg_shape shape = kg_activity_shape(&rows, true);
        kg_number_set(&run->registers, (uint64_t)kg_cell_integer(&rows, KG_COL_NAME),
                      kg_catalog_shape(&run->db->to->catalog, &shape));
    }
}

/* What ties a dispatch to its call is `stack_id`; `correlation_id` is the user's own number. */
static void read_events(process *run) {
    enum { ID, CATEGORY, STACK, EXTRA };
    static const char *const columns[] = {"id", "category_id", "stack_id", "extdata"};
    for (kg_rows rows = KG_ROWS(run->db, table_of(run, "rocpd_event"), columns, 1); kg_rows_next(&rows);) {
        uint64_t id = (uint64_t)kg_cell_integer(&rows, ID);
        kg_number_set(&run->correlations, id,
                      kg_correlation_in(run->ordinal, (uint64_t)kg_cell_integer(&rows, STACK)));
        kg_str category = kg_name_of(&run->strings, kg_cell_integer(&rows, CATEGORY));
        if (!kg_str_starts(category, "MARKER_CORE") && !kg_str_is(category, "rocm_marker_api") &&
            !kg_str_is(category, "user"))
            continue;
        json_object *extra = parse_extra(&rows, EXTRA);
        kg_str message = kg_str_of(json_object_get_string(json_object_object_get(extra, "message")));
        kg_number_set(&run->markers, id, (uint64_t)kg_catalog_text(&run->db->to->catalog, message) + 1);
        json_object_put(extra);
    }
}

static void read_regions(process *run) {
    static kg_activity_columns layout = {"start", "end", "name_id", [KG_COL_CORRELATION] = "event_id"};
    kg_trace *to = run->db->to;
    kg_rows rows = kg_calls_open(run->db, table_of(run, "rocpd_region"), layout);
    for (kg_launch call; kg_activity_next(&rows, &call);) {
        uint64_t event = (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION);
        uint64_t marker = kg_number_get(&run->markers, event);
        kg_str name = kg_name_of(&run->strings, kg_cell_integer(&rows, KG_COL_NAME));
        if (marker)
            kg_record_range(to, marker > 1 ? kg_text_at(&to->catalog, (uint32_t)marker - 1) : name,
                            call.start, call.start + call.duration);
        else if (kg_named_api_call(&run->strings, &rows, KG_COL_NAME, &call.kernel))
            kg_trace_add_api_call(to, call.kernel, call.start, call.duration,
                                  kg_number_get(&run->correlations, event));
    }
}

static int64_t device_of(const process *run, const kg_rows *rows, size_t column) {
    return (int64_t)kg_number_get(&run->devices, (uint64_t)kg_cell_integer(rows, column)) - 1;
}

static uint32_t dispatch_shape(process *run, const kg_rows *rows) {
    kg_catalog *catalog = &run->db->to->catalog;
    kg_shape shape = kg_activity_shape(rows, true);
    uint64_t symbol = (uint64_t)kg_cell_integer(rows, KG_COL_NAME);
    const kg_shape *compiled = kg_shape_at(catalog, (uint32_t)kg_number_get(&run->registers, symbol));
    shape.registers = compiled->registers;
    shape.accumulator_registers = compiled->accumulator_registers;
    shape.scalar_registers = compiled->scalar_registers;
    shape.known |= compiled->known;
    return kg_catalog_shape(catalog, &shape);
}

static void read_dispatches(process *run, bool has_counters) {
    static kg_activity_columns layout = {
        "start",
        "end",
        "kernel_id",
        "pid",
        "agent_id",
        "queue_id",
        [KG_COL_EXTRA] = "event_id",
        [KG_COL_GRID] = "grid_size_x",
        "grid_size_y",
        "grid_size_z",
        [KG_COL_BLOCK] = "workgroup_size_x",
        "workgroup_size_y",
        "workgroup_size_z",
        [KG_COL_SHARED] = "group_segment_size",
        [KG_COL_SCRATCH] = "private_segment_size",
    };
    kg_db *db = run->db;
    kg_names symbols = {db, table_of(run, "rocpd_info_kernel_symbol"), {"id", "display_name", "kernel_name"}};
    kg_launch launch;
    for (kg_rows rows = kg_activity_open(db, table_of(run, DISPATCHES), layout);
         kg_activity_next(&rows, &launch);) {
        if (!kg_named_kernel(&symbols, KG_KIND_KERNEL, &rows, KG_COL_NAME, &launch.kernel))
            continue;
        uint64_t event = (uint64_t)kg_cell_integer(&rows, KG_COL_EXTRA);
        kg_queue queue = {kg_cell_or(&rows, KG_COL_PROCESS, KG_UNKNOWN), device_of(run, &rows, KG_COL_DEVICE),
                          kg_cell_or(&rows, KG_COL_STREAM, KG_UNKNOWN)};
        if (queue.device == KG_UNKNOWN)
            queue.device = kg_cell_integer(&rows, KG_COL_DEVICE);
        kg_record_process(&db->recorder, queue.process);
        launch.lane = kg_record_lane(&db->recorder, queue);
        launch.shape = db->options->totals_only ? 0 : dispatch_shape(run, &rows);
        launch.correlation = kg_number_get(&run->correlations, event);
        if (has_counters && event)
            kg_number_set(&run->kernels, event, (uint64_t)launch.kernel + 1);
        kg_trace_add_launch(db->to, &launch);
    }
    kg_names_free(&symbols);
}

static void read_copies(process *run) {
    static kg_activity_columns layout = {"start",
                                         "end",
                                         "name_id",
                                         "pid",
                                         "dst_agent_id",
                                         [KG_COL_BYTES] = "size",
                                         [KG_COL_EXTRA] = "src_agent_id",
                                         [KG_COL_CORRELATION] = "event_id"};
    kg_db *db = run->db;
    kg_rows rows = kg_activity_open(db, table_of(run, "rocpd_memory_copy"), layout);
    for (kg_launch copy; kg_activity_next(&rows, &copy);) {
        if (!kg_named_kernel(&run->strings, KG_KIND_COPY, &rows, KG_COL_NAME, &copy.kernel))
            continue;
        kg_queue queue = {kg_cell_integer(&rows, KG_COL_PROCESS), device_of(run, &rows, KG_COL_DEVICE),
                          KG_UNKNOWN};
        if (queue.device == KG_UNKNOWN)
            queue.device = device_of(run, &rows, KG_COL_EXTRA);
        kg_shape shape = kg_activity_shape(&rows, true);
        copy.shape = kg_catalog_shape(&db->to->catalog, &shape);
        copy.lane = kg_record_lane(&db->recorder, queue);
        copy.correlation =
            kg_number_get(&run->correlations, (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION));
        kg_trace_add_launch(db->to, &copy);
    }
}

/* The table also holds samples of power and temperature, which belong to no dispatch. */
static void read_counters(process *run) {
    enum { EVENT, COUNTER, VALUE };
    static const char *const columns[] = {"event_id", "pmc_id", "value"};
    kg_db *db = run->db;
    kg_names counters = {db, table_of(run, "rocpd_info_pmc"), {"id", "name"}};
    for (kg_rows rows = KG_ROWS(db, table_of(run, "rocpd_pmc_event"), columns, 3); kg_rows_next(&rows);) {
        uint64_t event = (uint64_t)kg_cell_integer(&rows, EVENT),
                 kernel = kg_number_get(&run->kernels, event);
        double value = 0;
        if (!kernel || !kg_cell_real(&rows, VALUE, &value))
            continue;
        db->to->origin.metric = kg_counted_time;
        if (db->options->totals_only)
            kg_rows_close(&rows);
        else
            kg_record_counter(&db->recorder, (uint32_t)kernel - 1,
                              kg_name_of(&counters, kg_cell_integer(&rows, COUNTER)),
                              kg_correlation_in(run->ordinal, event), value);
    }
    kg_names_free(&counters);
}

static void read_process(kg_db *db, kg_str suffix, int64_t ordinal) {
    process run = {db, suffix, ordinal};
    run.strings = (kg_names){db, table_of(&run, "rocpd_string"), {"id", "string"}};
    read_agents(&run);
    if (!db->options->totals_only) {
        read_registers(&run);
        read_events(&run);
    }
    read_dispatches(&run, kg_db_has_rows(db, table_of(&run, "rocpd_pmc_event")));
    read_copies(&run);
    read_regions(&run);
    read_counters(&run);
    kg_names_free(&run.strings);
    kg_number_map *maps[] = {&run.devices, &run.registers, &run.correlations, &run.markers, &run.kernels};
    for (size_t i = 0; i < KG_COUNT(maps); i++)
        kg_number_map_free(maps[i]);
}

static void read_processes(kg_db *db) {
    int64_t ordinal = 0;
    KG_EACH (table, db->tables.keys) {
        kg_str suffix = *table;
        if (kg_str_take_prefix(&suffix, DISPATCHES))
            read_process(db, suffix, ordinal++);
    }
}

const kg_schema kg_schema_rocpd = {"rocpd", "rocprofiler-sdk", matches, read_processes};
