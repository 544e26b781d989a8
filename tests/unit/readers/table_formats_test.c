/* What each table format gives. Every timed sample holds the same three launches. */
#include "support/tables.h"
#include "support/unit.h"

static const struct {
    const char *path, *format;
    kg_disturbance disturbance;
    bool copies;
    int64_t api_ns;
} timed[] = {
    {"rocprof-csv/results.csv", "rocprof-csv"},
    {"rocprof-csv/results.stats.csv", "rocprof-stats"},
    {"rocprof-csv/v2_results.csv", "rocprof-csv"},
    {"rocprof-csv/v2_activity.csv", "rocprofv2-activity", .copies = true},
    {"rocprofv3-csv/77_kernel_trace.csv", "rocprofv3-kernel-trace"},
    {"rocprofv3-csv/77_kernel_stats.csv", "rocprofv3-stats"},
    {"rocprofv3-csv/77_counter_collection.csv", "rocprofv3-counters", KG_UNDER_COUNTERS},
    {"rocprofv3-csv/summary.txt", "rocprofv3-summary", .api_ns = 700000},
    {"omniperf-csv/pmc_perf.csv", "rocprof-csv", KG_UNDER_COUNTERS},
    {"omnitrace-tables/roctracer.txt", "omnitrace-roctracer", .copies = true},
    {"omnitrace-tables/roctracer.json", "omnitrace-roctracer", .copies = true},
    {"nvprof-tables/trace.csv", "nvprof-trace", .copies = true, .api_ns = 10000},
    {"nvprof-tables/trace.txt", "nvprof-trace", .copies = true},
    {"nvprof-tables/summary.csv", "nvprof-summary", .copies = true, .api_ns = 700000},
    {"nsys-stats/cuda_gpu_trace.csv", "nsys-trace", .copies = true},
    {"nsys-stats/cuda_gpu_kern_sum.csv", "nsys-summary"},
    {"nsys-stats/trace_and_summary.txt", "nsys-trace", .copies = true},
    {"nsys-stats/reports.txt", "nsys-summary", .copies = true, .api_ns = 700000},
    {"nsys-stats/table.txt", "nsys-summary"},
    {"ncu-csv/details.csv", "ncu-csv", KG_REPLAYED},
    {"ncu-csv/raw.csv", "ncu-csv", KG_REPLAYED},
    {"ncu-csv/per_kernel.csv", "ncu-csv", KG_REPLAYED},
    {"plain-csv/launches.csv", "plain-csv"},
};

static void every_format_gives_the_same_totals(void **state) {
    (void)state;
    for (size_t i = 0; i < KG_COUNT(timed); i++) {
        kg_trace *trace = table_from_sample(timed[i].path);
        assert_str_is(trace->origin.format, timed[i].format);
        assert_int_equal(trace->origin.metric.varies, KG_VARIES_DEVICE);
        assert_int_equal(trace->origin.metric.disturbance, timed[i].disturbance);
        assert_kind_totals(trace, KG_KIND_KERNEL, 3, 2545500);
        assert_kind_totals(trace, KG_KIND_COPY, timed[i].copies, timed[i].copies ? 80000 : 0);
        assert_kind_totals(trace, KG_KIND_API, timed[i].api_ns > 0, timed[i].api_ns);
        assert_int_equal(trace->catalog.kernel_ids[KG_KIND_KERNEL].count, 2);
        assert_int_equal(trace->notes.count, 0);
        kg_trace_free(trace);
    }
}

static void no_cut_passes_for_more_than_the_whole(void **state) {
    (void)state;
    for (size_t i = 0; i < KG_COUNT(timed); i++) {
        kg_buf text = {0};
        table_load_sample(timed[i].path, &text);
        for (size_t len = 1; len < text.len; len += 3) {
            kg_error err;
            kg_read_options options = {.allow_truncated = len % 2};
            kg_trace *trace = table_try("text", (kg_str){text.data, len}, NULL, &options, &err);
            int64_t total = 0;
            for (size_t id = 0; trace && id < trace->catalog.kernels.count; id++)
                if (trace->catalog.kernels.items[id].kind == KG_KIND_KERNEL)
                    total += trace->catalog.kernels.items[id].total;
            assert_in_range(total, 0, 2545500);
            kg_trace_free(trace);
        }
        kg_buf_free(&text);
    }
}

static void assert_shape(const char *path, size_t launch, kg_shape expected) {
    kg_trace *trace = table_from_sample(path);
    assert_memory_equal(kg_shape_at(&trace->catalog, trace->launches.items[launch].shape), &expected,
                        sizeof expected);
    kg_trace_free(trace);
}

static void keeps_shapes_and_sizes(void **state) {
    const uint32_t cuda = KG_HAS_GRID | KG_HAS_REGISTERS | KG_HAS_SHARED, rocm = cuda | KG_HAS_SCRATCH;
    (void)state;
    assert_shape(
        "rocprof-csv/results.csv", 0,
        (kg_shape){0, {128, 1, 1}, {256, 1, 1}, 40, 8, 48, 4096, 16, .simd_width = 64, .known = rocm});
    assert_shape("rocprofv3-csv/77_kernel_trace.csv", 1,
                 (kg_shape){0, {16, 1, 1}, {64, 1, 1}, 12, 4, 32, .known = rocm});
    kg_shape gemm = {0, {16, 8, 1}, {16, 16, 1}, 40, .shared_bytes = 4224, .known = cuda};
    assert_shape("nvprof-tables/trace.csv", 1, gemm);
    assert_shape("nvprof-tables/trace.txt", 1, gemm);
    gemm.shared_bytes = 4000;
    assert_shape("nsys-stats/cuda_gpu_trace.csv", 1, gemm);
    assert_shape("nsys-stats/trace_and_summary.txt", 1, gemm);
    gemm.shared_bytes = 4100;
    assert_shape("ncu-csv/details.csv", 0, gemm);
    assert_shape("nvprof-tables/trace.txt", 0, (kg_shape){1 << 20, .known = KG_HAS_BYTES});
    assert_shape("nsys-stats/cuda_gpu_trace.csv", 0, (kg_shape){1049000, .known = KG_HAS_BYTES});
}

static void keeps_counters_in_base_units(void **state) {
    static const struct {
        const char *path, *counter;
        double mean;
    } cases[] = {
        {"rocprof-csv/counters.csv", "FETCH_SIZE", 1500.5},
        {"rocprof-csv/counters.csv", "fbar", -1},
        {"rocprofv3-csv/77_counter_collection.csv", "TCC_HIT", 210},
        {"omniperf-csv/pmc_perf.csv", "SQ_LEVEL_WAVES_ACCUM", 9000},
        {"omniperf-csv/pmc_perf.csv", "SQC_DCACHE_REQ_READ_2", 7},
        {"omniperf-csv/pmc_perf.csv", "GRBM_COUNT_1", -1},
        {"omniperf-csv/pmc_perf.csv", "wave_size_1", -1},
        {"omnitrace-tables/rocprof-device-0-SQ_WAVES-0.txt", "SQ_WAVES", 512},
        {"ncu-csv/details.csv", "Memory Throughput", 20.5},
        {"ncu-csv/details.csv", "Memory Throughput (byte/s)", 360.5e9},
        {"ncu-csv/raw.csv", "dram__bytes_read.sum", 2.5e6},
        {"ncu-csv/per_kernel.csv", "dram__bytes_read.sum", 2.5e6},
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_trace *trace = table_from_sample(cases[i].path);
        if (table_counter(trace, cases[i].counter) != cases[i].mean)
            fail_msg("%s is %g", cases[i].counter, table_counter(trace, cases[i].counter));
        kg_trace_free(trace);
    }
}

static void keeps_devices(void **state) {
    static const struct {
        const char *path, *id, *model, *architecture;
        uint32_t units;
        double gigabytes;
    } cases[] = {
        {"rocprofv3-csv/77_agent_info.csv", "2", "AMD Instinct MI300X", "gfx942", 304},
        {"rocprofv3-csv/77_counter_collection.csv", "2", "", ""},
        {"omniperf-csv/sysinfo.csv", "*", "MI300X_A1", "gfx942", 304},
        {"omniperf-csv/roofline.csv", "*", "", "", 0, 4100.5},
        {"nvprof-tables/trace.txt", "0", "Tesla T4", ""},
        {"nsys-stats/trace_and_summary.txt", "0", "NVIDIA A100", ""},
        {"ncu-csv/raw.csv", "0", "NVIDIA A10", "sm_86"},
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_trace *trace = table_from_sample(cases[i].path);
        const kg_device *device = trace->catalog.devices.items;
        assert_int_equal(trace->catalog.devices.count, 1);
        assert_str_is(device->id, cases[i].id);
        assert_str_is(device->model, cases[i].model);
        assert_str_is(device->architecture, cases[i].architecture);
        assert_int_equal(device->compute_units, cases[i].units);
        assert_true(device->peak_gigabytes == cases[i].gigabytes);
        kg_trace_free(trace);
    }
}

static void marks_a_model_that_nvprof_cut(void **state) {
    (void)state;
    kg_trace *trace = table_from_text(" Start  Duration  Grid Size  Block Size           Device  Name\n"
                                      " 1.0ms     2.0us    (1 1 1)     (1 1 1)  GeForce GTX 107  k [5]\n");
    assert_str_is(trace->catalog.devices.items[0].model, "GeForce GTX 107...");
    kg_trace_free(trace);
}

static void look_alikes_hold_no_kernels(void **state) {
    static const struct {
        const char *path, *format;
        kg_kind kind;
        uint64_t calls;
        int64_t total;
    } cases[] = {
        {"rocprof-csv/results.hip_stats.csv", "rocprof-api-stats", KG_KIND_API, 4, 730000},
        {"rocprof-csv/results.copy_stats.csv", "rocprof-copy-stats", KG_KIND_COPY, 1, 80000},
        {"rocprofv3-csv/77_hip_api_trace.csv", "rocprof-api-trace", KG_KIND_API, 4, 730000},
        {"rocprofv3-csv/77_marker_api_trace.csv", "rocprof-api-trace", KG_KIND_API},
        {"rocprofv3-csv/77_memory_copy_trace.csv", "rocprofv3-copy-trace", KG_KIND_COPY, 1, 80000},
        /* Self time: 3 ms of main, 5.2 of solve, 0.1 to start a thread, and that thread's 5. */
        {"omnitrace-tables/wall_clock.txt", "omnitrace-wall-clock", KG_KIND_HOST, 5, 13300000},
        {"omnitrace-tables/wall_clock.json", "omnitrace-wall-clock", KG_KIND_HOST, 5, 13300000},
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_trace *trace = table_from_sample(cases[i].path);
        assert_str_is(trace->origin.format, cases[i].format);
        assert_kind_totals(trace, KG_KIND_KERNEL, 0, 0);
        assert_kind_totals(trace, cases[i].kind, cases[i].calls, cases[i].total);
        kg_trace_free(trace);
    }
}

static void keeps_what_ties_launches_to_steps(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("rocprofv3-csv/77_marker_api_trace.csv");
    assert_int_equal(trace->origin.process, 77);
    assert_int_equal(trace->ranges.count, 1);
    assert_str_is(kg_text_at(&trace->catalog, trace->ranges.items[0].name), "forward");
    kg_trace_free(trace);

    trace = table_from_sample("nvprof-tables/trace.csv");
    assert_int_equal(trace->origin.process, 900);
    assert_int_equal(trace->calls.items[0].correlation, 110);
    assert_int_equal(trace->launches.items[1].correlation, 110);
    assert_int_equal(trace->gpu_launch_calls, 1);
    kg_trace_free(trace);

    trace = table_from_sample("plain-csv/launches.csv");
    assert_int_equal(trace->steps.count, 2);
    assert_int_equal(trace->launches.items[2].step, 2);
    assert_int_equal(trace->launches.items[2].start, 4000000);
    assert_int_equal(trace->origin.tick_ns, 100);
    kg_trace_free(trace);
}

static void processes_do_not_share_a_queue(void **state) {
    (void)state;
    kg_trace *trace = table_from_text("Index,KernelName,queue-id,pid,BeginNs,EndNs\n"
                                      "0,k,1,70,10,90\n0,k,1,71,20,30\n1,k,1,70,95,99\n");
    assert_int_not_equal(trace->launches.items[0].lane, trace->launches.items[1].lane);
    assert_int_equal(trace->launches.items[0].lane, trace->launches.items[2].lane);
    kg_trace_free(trace);
}

static void nvprof_counts_work_once(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("nvprof-tables/summary.txt");
    assert_kind_totals(trace, KG_KIND_KERNEL, 3, 2545500);
    assert_kind_totals(trace, KG_KIND_API, 2, 700793);
    kg_trace_free(trace);

    trace = table_from_text("==1== Profiling result:\n"
                            "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
                            "100.00%  1.50000s         2  750.00ms  700.00ms  800.00ms  k(void)\n\n"
                            "==1== API calls:\n"
                            "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
                            "100.00%     793ns         1     793ns     793ns     793ns  cudaFree\n");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 1500000000);
    assert_kind_totals(trace, KG_KIND_API, 1, 793);
    kg_trace_free(trace);
}

static void text_tables_keep_their_units_and_bounds(void **state) {
    static const char *const texts[] = {
        /* nvprof --normalized-time-unit */
        "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n"
        "                        %        ms                  us        us        us\n"
        " GPU activities:   100.00  2.50e-03         2  1.250000  1.200000  1.300000  k(void)\n",
        " \033[1mTime (%)\u00a0 Total Time (ns)  Instances  Name\033[0m\n"
        " --------  ---------------  ---------  ----\n"
        "    100,0            2.500          2  k\n\n"
        " Address  Faults  Size  Rate\n"
        " -------  ------  ----  ----\n"
        "     400      12   3,5  none\n",
        "Time (%),Total Time (us),Instances,Name\n100.0,2.5,2,k\n\n"
        "Processing [app.sqlite] with [um_sum.py]...\nAddress,Faults,Size,Rate\n400,12,3,none\n",
        "{\"timemory\": {\"roctracer\": {\"ranks\": [{\"graph\": [{\"entry\": {\"repr_data\": 2.5, \"laps\": "
        "2},"
        "\"prefix\": \">>> k\"}]}], \"unit_repr\": \"usec\"}}}",
    };
    (void)state;
    for (size_t i = 0; i < KG_COUNT(texts); i++) {
        kg_trace *trace = table_from_text(texts[i]);
        assert_kind_totals(trace, KG_KIND_KERNEL, 2, 2500);
        kg_trace_free(trace);
    }
}

static void refuses_times_that_are_not_there(void **state) {
    (void)state;
    assert_table_refused("Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp\n1,k,8.1097E+14,8.1097E+14\n",
                         KG_ERR_MALFORMED, 2, "lost their digits (8.1097E+14)");
    assert_table_refused("Index,KernelName,BeginNs,EndNs\n1,k,810970000000000,810970000000000\n",
                         KG_ERR_MALFORMED, 0, "lost their digits");
    assert_table_refused("Index,KernelName,BeginNs,EndNs\n1,k,0,140234567890944\n", KG_ERR_MALFORMED, 2,
                         "shifted");
    assert_table_refused("Index,KernelName,BeginNs,EndNs\n1,k,5,9\n2,k,0,0\n", KG_ERR_MALFORMED, 0, "1 of 2");
    assert_table_refused("ID,Kernel Name,gpu__time_duration.sum\n,,us\n0,k,nan\n1,k,2.5\n", KG_ERR_MALFORMED,
                         3, "no duration");
    kg_trace *trace = table_from_text("ID,Kernel Name,dram__bytes.sum\n,,byte\n0,k,25\n");
    assert_true(kg_same_method(&trace->origin.metric, &kg_no_time));
    kg_trace_free(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_totals),
        cmocka_unit_test(no_cut_passes_for_more_than_the_whole),
        cmocka_unit_test(keeps_shapes_and_sizes),
        cmocka_unit_test(keeps_counters_in_base_units),
        cmocka_unit_test(keeps_devices),
        cmocka_unit_test(marks_a_model_that_nvprof_cut),
        cmocka_unit_test(look_alikes_hold_no_kernels),
        cmocka_unit_test(keeps_what_ties_launches_to_steps),
        cmocka_unit_test(processes_do_not_share_a_queue),
        cmocka_unit_test(nvprof_counts_work_once),
        cmocka_unit_test(text_tables_keep_their_units_and_bounds),
        cmocka_unit_test(refuses_times_that_are_not_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
