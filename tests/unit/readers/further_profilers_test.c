#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"
#include "support/wire.h"

/* A GPU's plane with a stream and a line that repeats it, and the host's with a launch call and a step. */
static const char space[] =
    "1{1:1 2'/device:GPU:2' 3{1:7 2'Stream #7(Compute)' 3:1000"
    "  4{1:1 2:2000000 3:500400 4{1:1 3:9} 4{1:2 7:4} 4{1:3 5'fusion.1'}}"
    "  4{1:2 2:3000000 3:100000 4{1:5 5'kind:H2D size:4096'}}}"
    " 3{1:8 2'XLA Ops' 4{1:1 2:2000000 3:500400}}"
    " 4{1:1 2{2'gemm'}} 4{1:2 2{2'CopyHostToDevice'}}"
    " 5{1:1 2{2'correlation_id'}} 5{1:2 2{2'kernel_details'}} 5{1:3 2{2'hlo_op'}}"
    " 5{1:4 2{2'regs:40 static_shared:512 dynamic_shared:1024 grid:4,2,1 block:64,2,1'}}"
    " 5{1:5 2{2'memcpy_details'}} 5{1:6 2{2'gpu_device_name'}} 6{1:6 5'NVIDIA H100'}}"
    "1{2'/host:CPU' 3{1:1 3:1000 4{1:1 2:500000 3:9000 4{1:1 3:9}} 4{1:2 3:4000000 4{1:2 4:0}}}"
    " 4{1:1 2{2'cuLaunchKernel'}} 4{1:2 2{2'train'}} 5{1:1 2{2'correlation_id'}} 5{1:2 2{2'step_num'}}}";

static void xplane_gives_the_streams_of_a_gpu(void **state) {
    (void)state;
    kg_buf bytes = {0};
    test_encode_wire(space, &bytes);
    kg_trace *trace = recording_from(kg_buf_str(&bytes), NULL);
    assert_kind_totals(trace, KG_KIND_KERNEL, 1, 500);
    assert_kind_totals(trace, KG_KIND_COPY, 1, 100);
    assert_launch_is(trace, "gemm", 0,
                     "3000+500 on 2/7 grid 4,2,1 block 64,2,1 registers 40 shared 1536 issued 1500");
    assert_only_span(trace, &trace->steps, "train", 1000, 5000);
    assert_str_is(used_device(trace)->model, "NVIDIA H100");
    kg_trace_free(trace);
    assert_recording_refused((kg_str){bytes.data, bytes.len - 9}, KG_ERR_TRUNCATED, "cut off");
    bytes.len = 0;
    test_encode_wire("1{2'/device:GPU:0' 3{2'Stream #1' 4{1:5 3:1000}}}", &bytes);
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_MALFORMED, "XPlane");
    kg_buf_free(&bytes);
}

static void xplane_gives_the_operations_of_a_cpu(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("xplane/cpu.xplane.pb");
    assert_int_equal(trace->steps.count, 3);
    assert_int_equal(trace->launches.count, 3);
    assert_non_null(launch_named(trace, "ynn_fusion", 2));
    assert_true(kg_is_host_time(&trace->origin.metric));
    kg_trace_free(trace);
}

static void samples_have_their_totals(void **state) {
    (void)state;
    static const struct {
        const char *path;
        uint64_t calls;
        int64_t total;
        size_t kernels;
        const char *first;
    } samples[] = {
        {"ascend/op_summary.csv", 3, 200500, 2, "aclnnMatmul_MatMulV2"},
        {"ascend/trace_view.json", 1, 40500, 1, "aclnnMatmul_MatMulV2"},
        {"proton/profile.hatchet", 4, 8000, 1, "matmul_kernel"},
        {"trtexec/profile.json", 20, 2000000, 2, "Conv_0 + Relu_1"},
        {"trtexec/profile.log", 20, 2000000, 2, "Conv_0 + Relu_1"},
        {"trtexec/summary.log", 1, 1500000, 1, "inference"},
        {"ncu-text/roofline.txt", 2, 4000, 1, "void scale<(int)4>(float *, int)"},
        {"ncu-text/old.txt", 1, 14460, 1, "scale(float*, int)"},
        {"ncu-text/per_kernel.txt", 4, 10000, 1, "scale(float *, int)"},
    };
    for (size_t i = 0; i < KG_COUNT(samples); i++) {
        kg_trace *trace = table_from_sample(samples[i].path);
        const kg_ids *kernels = &trace->catalog.kernel_ids[KG_KIND_KERNEL];
        assert_kind_totals(trace, KG_KIND_KERNEL, samples[i].calls, samples[i].total);
        assert_int_equal(kernels->count, samples[i].kernels);
        assert_str_is(trace->catalog.kernels.items[kernels->items[0]].name, samples[i].first);
        kg_trace_free(trace);
    }
}

static void ncu_rates_become_sums_launch_by_launch(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("ncu-text/roofline.txt");
    /* 1,000 a cycle for 2,000 cycles, and 100 for 6,000. */
    assert_float_equal(table_counter(trace, "smsp__sass_thread_inst_executed_op_hfma_pred_on.sum"), 1300000,
                       1);
    assert_float_equal(table_counter(trace, "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum"), 40000, 1);
    assert_float_equal(table_counter(trace, "dram__bytes.sum"), 200000, 1);
    const kg_shape *shape = kg_shape_at(&trace->catalog, trace->launches.items[0].shape);
    assert_true(shape->grid[1] == 2 && shape->block[0] == 128 && shape->registers == 40);
    assert_str_is(used_device(trace)->architecture, "sm_90");
    kg_trace_free(trace);
}

static void nvprof_metrics_are_counters(void **state) {
    (void)state;
    static const char *const samples[] = {"nvprof-metrics/metrics.csv", "nvprof-metrics/metrics.txt"};
    for (size_t i = 0; i < KG_COUNT(samples); i++) {
        kg_trace *trace = table_from_sample(samples[i]);
        assert_false(kg_is_measured(&trace->origin.metric));
        assert_float_equal(table_counter(trace, "flop_count_sp"), 2048, 0);
        assert_float_equal(table_counter(trace, "gld_efficiency"), 93.75, 0);
        assert_float_equal(table_counter(trace, "dram_read_throughput"), 2147483648.0, 0);
        assert_float_equal(table_counter(trace, "dram_utilization"), 2, 0);
        kg_trace_free(trace);
    }
}

static void cut_files_are_refused(void **state) {
    (void)state;
    static const char *const cuts[][2] = {
        {"ncu-text/roofline.txt", "launch__"}, {"trtexec/profile.log", "MaxPool"},
        {"trtexec/summary.log", "H2D"},        {"trtexec/profile.json", "MaxPool"},
        {"proton/profile.hatchet", "ROOT"},    {"ascend/op_summary.csv", "0,50,0"}};
    for (size_t i = 0; i < KG_COUNT(cuts); i++) {
        kg_buf text = {0};
        table_load_sample(cuts[i][0], &text);
        assert_recording_refused((kg_str){text.data, kg_str_find(kg_buf_str(&text), cuts[i][1])},
                                 KG_ERR_TRUNCATED, "");
        kg_buf_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xplane_gives_the_streams_of_a_gpu),
        cmocka_unit_test(xplane_gives_the_operations_of_a_cpu),
        cmocka_unit_test(samples_have_their_totals),
        cmocka_unit_test(ncu_rates_become_sums_launch_by_launch),
        cmocka_unit_test(nvprof_metrics_are_counters),
        cmocka_unit_test(cut_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
