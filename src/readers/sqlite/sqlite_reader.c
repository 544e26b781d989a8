/* Every profiler's SQLite file. Their first bytes are alike, so the tables tell them apart. */
#include "readers/amd/folders.h"
#include "readers/sqlite/schemas.h"

static kg_score sniff(kg_str head) {
    return kg_str_equal(kg_str_slice(head, 0, 16), KG_STR("SQLite format 3\0")) ? KG_SURE : KG_NO;
}

static void refuse(kg_db *db) {
    if (kg_db_has(db, "compute_workload")) {
        kg_db_fail(db, KG_ERR_UNKNOWN_FORMAT, "give the workload folder that `rocprof-compute profile` wrote",
                   "it looks like an analysis database of rocprofiler-compute, not a recording");
        return;
    }
    kg_db_fail(
        db, KG_ERR_UNKNOWN_FORMAT,
        "give the database of rocprof, rocprofv3, rpd or nvprof, or that of `nsys export --type=sqlite`",
        "it is an SQLite database, but has no profiler's tables");
}

static void read_schema(kg_db *db) {
    static const kg_schema *const schemas[] = {&kg_schema_nsys, &kg_schema_nvprof, &kg_schema_rpd,
                                               &kg_schema_rocpd, &kg_schema_rocprof};
    for (size_t i = 0; i < KG_COUNT(schemas); i++) {
        if (!schemas[i]->matches(db))
            continue;
        db->to->origin.format = kg_str_of(schemas[i]->format);
        db->to->origin.producer = kg_str_of(schemas[i]->producer);
        schemas[i]->read(db);
        kg_count_launch_calls(db->to);
        return;
    }
    refuse(db);
}

static kg_status read_database(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    kg_db db;
    kg_db_open(&db, in, options, to, err);
    if (!db.status)
        read_schema(&db);
    return kg_db_close(&db);
}

static const kg_input_format formats[] = {
    {"nsys-sqlite|nvprof-db", KG_NVIDIA, .native = true},
    {"rocpd|rocprof-db", KG_ROCPROF_FORMAT, .native = true},
    {"rpd", KG_AMD},
    {0},
};

const kg_reader kg_reader_sqlite = {"sqlite",
                                    sniff,
                                    read_database,
                                    .formats = formats,
                                    .extensions = ".db|.sqlite3|.prof",
                                    .own_extensions = ".sqlite|.rpd|.nvvp"};
