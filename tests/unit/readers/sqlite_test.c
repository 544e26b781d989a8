#include <sqlite3.h>

#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"

#define GEMM "gemm(float*, int)"

/* The sample of a format, after some more SQL. */
static kg_buf database(const char *format, const char *changes) {
    kg_buf path = {0}, sql = {0}, bytes = {0};
    kg_buf_printf(&path, "%s/sample.sql", format);
    table_load_sample(path.data, &sql);
    kg_buf_add(&sql, kg_str_of(changes));
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    if (sqlite3_exec(db, "PRAGMA page_size = 512", NULL, NULL, NULL) ||
        sqlite3_exec(db, sql.data, NULL, NULL, NULL))
        fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_int64 size = 0;
    unsigned char *image = sqlite3_serialize(db, "main", &size, 0);
    kg_buf_add(&bytes, (kg_str){(const char *)image, (size_t)size});
    sqlite3_free(image);
    sqlite3_close(db);
    kg_buf_free(&path);
    kg_buf_free(&sql);
    return bytes;
}

static kg_trace *read_with(const char *format, const char *changes, kg_read_options options) {
    kg_buf bytes = database(format, changes);
    kg_trace *trace = recording_from(kg_buf_str(&bytes), &options);
    kg_buf_free(&bytes);
    assert_str_is(trace->origin.format, format);
    return trace;
}

static kg_trace *read_changed(const char *format, const char *changes) {
    return read_with(format, changes, (kg_read_options){0});
}

static void assert_refused(const char *format, const char *changes, kg_status code, const char *cause) {
    kg_buf bytes = database(format, changes);
    assert_recording_refused(kg_buf_str(&bytes), code, cause);
    kg_buf_free(&bytes);
}

static void nsys_keeps_what_explains_a_launch(void **state) {
    (void)state;
    kg_trace *trace =
        read_changed("nsys-sqlite", "CREATE TABLE MPI_RANKS AS SELECT 1 AS globalTid, 3 AS rank");
    assert_launch_is(
        trace, GEMM, 0,
        "2000+500 on 0/7 grid 4,2,1 block 64,2,1 registers 40 shared 1536 scratch 16 issued 1500");
    assert_launch_is(trace, "[CUDA memcpy Host-to-Device]", 0, "1000+200 on 0/7 bytes 4096");
    assert_launch_is(trace, "[CUDA memset]", 0, "1300+10 on 0/7 bytes 64");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 600);
    assert_kind_totals(trace, KG_KIND_GRAPH, 1, 900);
    assert_int_not_equal(kg_catalog_find_kernel(&trace->catalog, KG_KIND_API, KG_STR("cudaLaunchKernel")),
                         KG_NO_ID);
    assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
    assert_only_span(trace, &trace->steps, "ProfilerStep#2", 1650, 1800);
    /* The process's device 0 is the machine's device 1. */
    assert_str_is(used_device(trace)->model, "NVIDIA A100");
    assert_str_is(used_device(trace)->architecture, "sm_80");
    assert_str_is(trace->origin.producer, "Nsight Systems 2025.1");
    assert_int_equal(trace->origin.process, 25);
    assert_int_equal(trace->origin.rank, 3);
    kg_trace_free(trace);
}

static void nsys_keeps_processes_apart(void **state) {
    (void)state;
    kg_trace *trace = read_changed(
        "nsys-sqlite",
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, "
        "demangledName)"
        " VALUES (2100, 2200, 0, 7, 11, 26 << 24, 1);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1111, 1112, 0, (26 << 24) + 26, 11, 3, 0);"
        "CREATE TABLE MPI_RANKS (rank); INSERT INTO MPI_RANKS VALUES (0), (1), (1)");
    assert_launch_is(trace, GEMM, 1, "2100+100 on 0/7 of process 26 registers 0 issued 1111");
    assert_int_equal(trace->origin.process, KG_UNKNOWN);
    assert_int_equal(trace->origin.rank, KG_UNKNOWN);
    kg_trace_free(trace);
}

static void nsys_without_a_kernel_table_is_a_broken_capture(void **state) {
    (void)state;
    kg_trace *trace =
        read_with("nsys-sqlite",
                  "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE;"
                  "CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 'CUPTI dropped 5 records.' AS text",
                  (kg_read_options){.totals_only = true, .skip_api_calls = true});
    assert_kind_totals(trace, KG_KIND_KERNEL, 0, 0);
    assert_int_equal(trace->gpu_launch_calls, 2);
    assert_int_equal(trace->ledger.losses[KG_LOST_RECORDS].lost, 1);
    kg_trace_free(trace);
}

static void names_are_found_where_ids_are_not_rowids(void **state) {
    (void)state;
    kg_trace *trace =
        read_changed("nsys-sqlite", "CREATE TABLE s AS SELECT * FROM StringIds ORDER BY id DESC;"
                                    "DROP TABLE StringIds; ALTER TABLE s RENAME TO StringIds");
    assert_int_equal(launch_named(trace, GEMM, 0)->duration, 500);
    kg_trace_free(trace);
}

static void nvprof_is_read(void **state) {
    (void)state;
    const int64_t epoch = 1570000000000000000;
    kg_trace *trace = read_changed("nvprof-db", "");
    assert_launch_is(trace, "_Z4gemmPfi", 0,
                     "1570000000000002000+500 on 0/7 grid 4,2,1 block 64,2,1 registers 40 shared 1536 issued "
                     "1570000000000001500");
    assert_launch_is(trace, "[Unified Memory Memcpy HtoD]", 0, "1570000000000002100+30 bytes 65536");
    assert_int_equal(launch_named(trace, "[CUDA memcpy DtoH]", 0)->duration, 200);
    assert_kind_totals(trace, KG_KIND_COPY, 2, 230);
    assert_kind_totals(trace, KG_KIND_API, 2, 60);
    assert_int_equal(trace->gpu_launch_calls, 1);
    assert_only_span(trace, &trace->ranges, "step", epoch + 1400, epoch + 1600);
    assert_str_is(used_device(trace)->model, "TITAN V");
    assert_int_equal(used_device(trace)->peak_gigabytes, 652);
    assert_true(kg_same_method(&trace->origin.metric, &kg_device_time));
    kg_trace_free(trace);
}

static void nvprof_may_lack_tables_and_stamps(void **state) {
    (void)state;
    kg_trace *trace = read_changed(
        "nvprof-db",
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT * FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, name) VALUES (0, 1570000000000009000, 3);"
        "DROP TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MARKER;"
        "DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; INSERT INTO CUPTI_ACTIVITY_KIND_METRIC VALUES (1, 1, 11)");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 500);
    assert_true(launch_named(trace, "_Z4gemmPfi", 1)->flags & KG_LAUNCH_IMPOSSIBLE);
    assert_true(kg_same_method(&trace->origin.metric, &kg_counted_time));
    kg_trace_free(trace);
}

static void rocpd_is_read(void **state) {
    (void)state;
    kg_trace *trace = read_changed("rocpd", "INSERT INTO rocpd_pmc_event_a1 VALUES (1, 99, 1, 55)");
    assert_launch_is(
        trace, GEMM, 0,
        "2000+500 on 2/1 grid 4,2,1 block 64,2,1 registers 40+8+32 shared 1536 scratch 16 issued 1500");
    assert_launch_is(trace, "MEMORY_COPY_DEVICE_TO_HOST", 0, "4000+200 on 2/ bytes 4096");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 900);
    assert_kind_totals(trace, KG_KIND_API, 1, 50);
    assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
    assert_str_is(used_device(trace)->model, "AMD Instinct MI300X");
    assert_int_equal(used_device(trace)->dies, 8);
    assert_true(kg_same_method(&trace->origin.metric, &kg_device_time));
    kg_trace_free(trace);
}

static void rocpd_sums_a_counters_instances(void **state) {
    (void)state;
    static const char counters[] = "INSERT INTO rocpd_info_pmc_a1 VALUES (1, 'SQ_WAVES'), (2, 'TCC_HIT');"
                                   "INSERT INTO rocpd_pmc_event_a1 (event_id, pmc_id, value)"
                                   " VALUES (3, 1, 10), (3, 2, 1), (3, 1, 20), (4, 1, 50)";
    kg_trace *trace = read_changed("rocpd", counters);
    assert_float_equal(table_counter(trace, "SQ_WAVES"), 40, 0);
    kg_trace_free(trace);
    trace = read_with("rocpd", counters, (kg_read_options){.totals_only = true});
    assert_true(kg_same_method(&trace->origin.metric, &kg_counted_time));
    kg_trace_free(trace);
}

static void rocpd_joins_only_tables_of_one_process(void **state) {
    (void)state;
    kg_trace *trace = read_changed(
        "rocpd",
        "CREATE TABLE rocpd_info_kernel_symbol_b2 AS SELECT 7 AS id, '' AS display_name, 'other.kd' AS "
        "kernel_name;"
        "CREATE TABLE rocpd_kernel_dispatch_b2 AS SELECT 26 AS pid, 7 AS kernel_id, 10 AS start, 15 AS end");
    assert_int_equal(launch_named(trace, "other.kd", 0)->duration, 5);
    assert_kind_totals(trace, KG_KIND_KERNEL, 3, 905);
    kg_trace_free(trace);
}

static void rpd_counts_tasks_and_knows_both_units_of_a_grid(void **state) {
    (void)state;
    kg_trace *trace = read_changed("rpd", "");
    assert_launch_is(trace, GEMM, 0, "2000+500 on 2/0 grid 4,2,1 block 64,2,1 shared 1536 issued 1500");
    assert_launch_is(trace, GEMM, 1, "3000+400 on 2/0 grid 4,2,1 block 64,2,1 shared 1536 issued 1700");
    assert_launch_is(trace, "in_graph", 0, "4000+100 on 2/0");
    assert_launch_is(trace, "CopyHostToDevice", 0, "1000+200 on 2/0 bytes 4096 issued 900");
    assert_kind_totals(trace, KG_KIND_KERNEL, 3, 1000);
    assert_kind_totals(trace, KG_KIND_API, 3, 450);
    assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
    assert_int_equal(trace->notes.count, 0);
    kg_trace_free(trace);
    trace = read_changed("rpd", "CREATE TABLE rocpd_ustring AS SELECT 6 AS id, 'newer' AS string;"
                                "UPDATE rocpd_string SET string = 'Novel' WHERE id = 10");
    assert_only_span(trace, &trace->ranges, "newer", 1400, 1600);
    assert_int_equal(trace->ledger.losses[KG_LOST_PLACE].lost, 1);
    kg_trace_free(trace);
}

static void rocprof_takes_dispatches_or_operations_never_both(void **state) {
    (void)state;
    kg_trace *trace = read_changed("rocprof-db", "");
    assert_launch_is(
        trace, GEMM " [clone .kd]", 0,
        "2000+500 on 2/0 grid 8,1,1 block 128,1,1 registers 40+8+32 shared 1536 scratch 16 issued 1520");
    assert_launch_is(trace, "CopyHostToDevice", 0, "1000+200 on 2/0 bytes 4096 issued 900");
    assert_kind_totals(trace, KG_KIND_KERNEL, 1, 500);
    assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
    assert_true(kg_same_method(&trace->origin.metric, &kg_device_time));
    kg_trace_free(trace);
    trace = read_changed("rocprof-db", "DROP TABLE KERN; CREATE TABLE KERN (\"Index\", KernelName)");
    assert_launch_is(trace, GEMM, 0, "2001+498 on 2/0 grid 4,2,1 block 64,2,1 issued 1500");
    assert_launch_is(trace, "scale", 0, "3000+100 on 2/0 grid 3,1,1 block 32,1,1 issued 1700");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 598);
    kg_trace_free(trace);
}

static void rocprof_reads_any_number_of_counters(void **state) {
    (void)state;
    kg_buf sql = {0};
    for (int i = 0; i < 70; i++)
        kg_buf_printf(&sql, "ALTER TABLE KERN ADD \"TCC_HIT[%d]\" DEFAULT %s;", i, i == 5 ? "'None'" : "2.5");
    kg_buf_lit(&sql, "ALTER TABLE KERN RENAME TO A");
    kg_trace *trace = read_changed("rocprof-db", sql.data);
    assert_int_equal(trace->catalog.counters.count, 69);
    assert_float_equal(table_counter(trace, "TCC_HIT[69]"), 2.5, 0);
    assert_true(kg_same_method(&trace->origin.metric, &kg_counted_time));
    kg_trace_free(trace);
    kg_buf_free(&sql);
}

static void totals_alone_are_the_same_totals(void **state) {
    (void)state;
    static const char *const formats[] = {"nsys-sqlite", "nvprof-db", "rocpd", "rpd", "rocprof-db"};
    for (size_t i = 0; i < KG_COUNT(formats); i++) {
        kg_trace *full = read_changed(formats[i], "");
        kg_trace *brief = read_with(formats[i], "", (kg_read_options){.totals_only = true});
        kg_trace *least =
            read_with(formats[i], "", (kg_read_options){.totals_only = true, .skip_api_calls = true});
        KG_EACH (kernel, full->catalog.kernels) {
            const kg_catalog *other = kernel->kind == KG_KIND_API ? &brief->catalog : &least->catalog;
            uint32_t id = kg_catalog_find_kernel(other, kernel->kind, kernel->name);
            assert_int_not_equal(id, KG_NO_ID);
            assert_int_equal(other->kernels.items[id].total, kernel->total);
        }
        assert_int_equal(least->origin.process, full->origin.process);
        kg_trace_free(full);
        kg_trace_free(brief);
        kg_trace_free(least);
    }
}

static void bad_rows_are_refused_with_their_place(void **state) {
    (void)state;
    assert_refused("nsys-sqlite", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = NULL WHERE rowid = 2",
                   KG_ERR_MALFORMED, "table CUPTI_ACTIVITY_KIND_KERNEL, row 2: end is not a time");
    assert_refused("rocpd", "UPDATE rocpd_kernel_dispatch_a1 SET start = -9e18", KG_ERR_MALFORMED,
                   "start is beyond");
    assert_refused("rocpd", "DELETE FROM rocpd_info_kernel_symbol_a1", KG_ERR_MALFORMED,
                   "a name that is missing");
    assert_refused("rpd", "ALTER TABLE rocpd_op RENAME start TO began", KG_ERR_MALFORMED,
                   "has no column start");
    assert_refused("rpd", "UPDATE rocpd_string SET string = hex(zeroblob(40000)) WHERE id = 11", KG_ERR_LIMIT,
                   "a name is longer");
    assert_refused("nvprof-db", "DROP TABLE StringTable", KG_ERR_UNKNOWN_FORMAT, "no profiler's tables");
}

static void the_files_own_sql_never_runs(void **state) {
    (void)state;
    kg_trace *trace = read_changed(
        "nsys-sqlite", "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS"
                       " WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
                       " SELECT i AS start, i + 1 AS end, 1 AS demangledName FROM n");
    assert_kind_totals(trace, KG_KIND_KERNEL, 0, 0);
    kg_trace_free(trace);
    assert_refused("rpd",
                   "ALTER TABLE rocpd_op RENAME start TO began; ALTER TABLE rocpd_op ADD start AS (began)",
                   KG_ERR_MALFORMED, "has no column start");
}

static void a_cut_is_found_wherever_it_is(void **state) {
    (void)state;
    kg_buf bytes = database(
        "rocpd", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)"
                 " INSERT INTO rocpd_kernel_dispatch_a1 (kernel_id, start, end) SELECT 7, i, i + 1 FROM n");
    for (size_t size = 16; size < bytes.len; size += 124)
        assert_recording_refused((kg_str){bytes.data, size}, KG_ERR_TRUNCATED, "cut off");
    kg_trace *trace =
        recording_from((kg_str){bytes.data, bytes.len - 1024}, &(kg_read_options){.allow_truncated = true});
    assert_true(trace->origin.truncated);
    assert_in_range(trace->launches.count, 100, 199);
    assert_kind_totals(trace, KG_KIND_COPY, 1, 200);
    kg_trace_free(trace);
    kg_buf_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nsys_keeps_what_explains_a_launch),
        cmocka_unit_test(nsys_keeps_processes_apart),
        cmocka_unit_test(nsys_without_a_kernel_table_is_a_broken_capture),
        cmocka_unit_test(names_are_found_where_ids_are_not_rowids),
        cmocka_unit_test(nvprof_is_read),
        cmocka_unit_test(nvprof_may_lack_tables_and_stamps),
        cmocka_unit_test(rocpd_is_read),
        cmocka_unit_test(rocpd_sums_a_counters_instances),
        cmocka_unit_test(rocpd_joins_only_tables_of_one_process),
        cmocka_unit_test(rpd_counts_tasks_and_knows_both_units_of_a_grid),
        cmocka_unit_test(rocprof_takes_dispatches_or_operations_never_both),
        cmocka_unit_test(rocprof_reads_any_number_of_counters),
        cmocka_unit_test(totals_alone_are_the_same_totals),
        cmocka_unit_test(bad_rows_are_refused_with_their_place),
        cmocka_unit_test(the_files_own_sql_never_runs),
        cmocka_unit_test(a_cut_is_found_wherever_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
