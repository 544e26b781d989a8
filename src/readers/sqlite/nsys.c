/* The SQLite export of Nsight Systems. It leaves out every table that would be empty. */
#include "readers/sqlite/cupti.h"
#include "readers/sqlite/schemas.h"

static bool matches(kg_db *db) {
    return kg_db_has(db, "StringIds");
}

static void read_calls(kg_cupti *cupti) {
    static kg_activity_columns layout = {
        "start", "end", "nameId", [KG_COL_CORRELATION] = "correlationId", [KG_COL_CALLER] = "globalTid"};
    kg_launch call;
    kg_rows rows = kg_calls_open(cupti->db, "CUPTI_ACTIVITY_KIND_RUNTIME", layout);
    while (kg_activity_next(&rows, &call)) {
        int64_t process = kg_process_of_global_id(kg_cell_or(&rows, KG_COL_CALLER, KG_UNKNOWN));
        if (kg_named_kernel(&cupti->strings, KG_KIND_API, &rows, KG_COL_NAME, &call.kernel))
            kg_trace_add_api_call(
                cupti->db->to, call.kernel, call.start, call.duration,
                kg_correlation_in(process, (uint64_t)kg_cell_integer(&rows, KG_COL_CORRELATION)));
    }
}

/* Marks, the names of threads and domains, and ranges still open when the capture stopped have no end. */
static void read_ranges(kg_cupti *cupti) {
    enum { START, END, TEXT, TEXT_ID };
    static const char *const columns[] = {"start", "end", "text", "textId"};
    for (kg_rows rows = KG_ROWS(cupti->db, "NVTX_EVENTS", columns, 2); kg_rows_next(&rows);) {
        int64_t start = 0, end = 0;
        if (kg_cell_is_null(&rows, END) || !kg_cell_time(&rows, START, &start) ||
            !kg_cell_time(&rows, END, &end))
            continue;
        kg_str name = kg_cell_text(&rows, TEXT);
        if (!name.len && !kg_cell_is_null(&rows, TEXT_ID))
            name = kg_name_of(&cupti->strings, kg_cell_integer(&rows, TEXT_ID));
        kg_record_range(cupti->db->to, name, start, end);
    }
}

/* Launches carry the process's own device number, which CUDA_VISIBLE_DEVICES parts from the machine's. */
static void find_device_numbers(kg_db *db, kg_number_map *numbers) {
    enum { GPU, CUDA, PROCESS };
    static const char *const columns[] = {"gpuId", "cudaId", "pid"};
    for (kg_rows rows = KG_ROWS(db, "TARGET_INFO_CUDA_DEVICE", columns, 0); kg_rows_next(&rows);)
        if (!kg_cell_is_null(&rows, GPU) &&
            kg_number_get(&db->recorder.processes, (uint64_t)kg_cell_integer(&rows, PROCESS)))
            kg_number_set(numbers, (uint64_t)kg_cell_integer(&rows, GPU),
                          (uint64_t)kg_cell_integer(&rows, CUDA) + 1);
}

static void read_devices(kg_cupti *cupti, const char *table, const kg_number_map *numbers) {
    static const char *const columns[KG_GPU_COUNT] = {
        "deviceId|id",    "name", "computeMajor", "computeMinor", "smCount|numMultiprocessors",
        "memoryBandwidth"};
    for (kg_rows rows = KG_ROWS(cupti->db, table, columns, 0); kg_rows_next(&rows);) {
        uint64_t id = (uint64_t)kg_cell_integer(&rows, KG_GPU_ID);
        uint64_t number = numbers->count ? kg_number_get(numbers, id) : id + 1;
        if (number)
            kg_cupti_describe_device(cupti, &rows, (int64_t)(number - 1), kg_cell_text(&rows, KG_GPU_NAME));
    }
}

static void read_version(kg_db *db, const char *table) {
    static const char *const columns[] = {"name", "value"};
    for (kg_rows rows = KG_ROWS(db, table, columns, 0); kg_rows_next(&rows);) {
        if (!kg_str_is(kg_cell_text(&rows, 0), "EXPORT_PRODUCT_VERSION"))
            continue;
        kg_str version = kg_cell_text(&rows, 1);
        db->to->origin.producer =
            kg_str_of(kg_arena_printf(&db->to->catalog.arena, "Nsight Systems %.*s", KG_FMT(version)));
    }
}

/* A capture of a whole job has several ranks, and then none is the file's. */
static void read_rank(kg_db *db) {
    static const char *const columns[] = {"rank"};
    int64_t *rank = &db->to->origin.rank;
    for (kg_rows rows = KG_ROWS(db, "MPI_RANKS", columns, 0); kg_rows_next(&rows);) {
        int64_t found = kg_cell_or(&rows, 0, KG_UNKNOWN);
        *rank = found >= 0 && (rows.number == 1 || found == *rank) ? found : KG_UNKNOWN;
    }
}

static void note_lost_events(kg_db *db) {
    static const char *const columns[] = {"text"};
    for (kg_rows rows = KG_ROWS(db, "DIAGNOSTIC_EVENT", columns, 0); kg_rows_next(&rows);) {
        kg_str text = kg_cell_text(&rows, 0);
        if (kg_str_has(text, "CUPTI") && kg_str_has(text, "dropped"))
            kg_ledger_record(&db->to->ledger, KG_LOST_RECORDS, 1, 0);
    }
}

static void read_export(kg_db *db) {
    kg_cupti cupti = {db, {db, "StringIds", {"id", "value"}}};
    kg_cupti_read_device_work(&cupti);
    read_calls(&cupti);
    if (!db->options->totals_only)
        read_ranges(&cupti);
    kg_number_map numbers = {0};
    find_device_numbers(db, &numbers);
    read_devices(&cupti, kg_db_has(db, "TARGET_INFO_CUDA_GPU") ? "TARGET_INFO_CUDA_GPU" : "TARGET_INFO_GPU",
                 &numbers);
    kg_number_map_free(&numbers);
    read_version(db, kg_db_has(db, "META_DATA_EXPORT") ? "META_DATA_EXPORT" : "EXPORT_META_DATA");
    read_rank(db);
    note_lost_events(db);
    kg_names_free(&cupti.strings);
}

const kg_schema kg_schema_nsys = {"nsys-sqlite", "Nsight Systems", matches, read_export};
