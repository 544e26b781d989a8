#include <zlib.h>

#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"
#include "support/wire.h"
#include "syntax/protobuf.h"

#define BEGIN(time, category, name) "1{ 10:2 8:" #time " 11{ 9:1 11:9 22'" category "' 23'" name "' } }"
#define END(time) "1{ 10:2 8:" #time " 11{ 9:2 11:9 } }"
#define GEMM "gemm(float*, int) [clone .kd]"

static kg_buf encoded(const char *notation) {
    kg_buf bytes = {0};
    test_encode_wire(notation, &bytes);
    return bytes;
}

static kg_buf encoded_sample(const char *path) {
    kg_buf notation = {0};
    table_load_sample(path, &notation);
    kg_buf bytes = encoded(notation.data);
    kg_buf_free(&notation);
    return bytes;
}

static kg_trace *read_and_free(kg_buf bytes) {
    kg_trace *trace = recording_from(kg_buf_str(&bytes), NULL);
    kg_buf_free(&bytes);
    return trace;
}

static void protobuf_tells_cut_from_broken(void **state) {
    (void)state;
    kg_proto field = {KG_STR("\x08\x96\x01\x15\x01\x02\x00\x00\x1a\x82\x80\x00hi")};
    assert_true(kg_proto_next(&field) && field.number == 1 && field.value == 150);
    assert_true(kg_proto_next(&field) && field.number == 2 && field.value == 0x201);
    assert_true(kg_proto_next(&field) && field.number == 3 && kg_str_is(field.bytes, "hi"));
    assert_true(!kg_proto_next(&field) && field.state == KG_PROTO_GOOD);
    const kg_str cut[] = {KG_STR("\x08\x96"), KG_STR("\x09\x01"),
                          KG_STR("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")};
    const kg_str broken[] = {KG_STR("\x00\x01"), KG_STR("\x0b"),
                             KG_STR("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80")};
    for (size_t i = 0; i < KG_COUNT(cut); i++) {
        kg_proto first = {cut[i]}, second = {broken[i]};
        assert_true(!kg_proto_next(&first) && first.state == KG_PROTO_CUT);
        assert_true(!kg_proto_next(&second) && second.state == KG_PROTO_BROKEN);
    }
}

static void rocprofv3_reads_alike_in_chunks_of_any_size(void **state) {
    (void)state;
    kg_buf bytes = encoded_sample("perfetto/rocprofv3.txt");
    for (size_t chunk = 1; chunk < 1000; chunk *= 3) {
        kg_error err;
        kg_trace *trace =
            table_try("input", kg_buf_str(&bytes), &(kg_source_options){.chunk_bytes = chunk}, NULL, &err);
        assert_non_null(trace);
        assert_str_is(trace->origin.format, "rocprofv3-perfetto");
        assert_launch_is(trace, GEMM, 0,
                         "2000+500 on 2/1 grid 8,1,1 block 128,1,1 registers 40 shared 1536 issued 1500");
        assert_launch_is(trace, "MEMORY_COPY_DEVICE_TO_HOST", 0, "4000+200 on 2/ bytes 4096");
        assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
        assert_int_equal(trace->origin.process, 25);
        assert_int_equal(trace->notes.count, 0);
        kg_trace_free(trace);
    }
    kg_buf_free(&bytes);
}

static void omnitrace_has_stray_zeros_barriers_and_running_sums(void **state) {
    (void)state;
    kg_trace *trace = read_and_free(encoded_sample("perfetto/omnitrace.txt"));
    assert_str_is(trace->origin.format, "omnitrace-perfetto");
    assert_launch_is(trace, "scale", 0, "3000+100 on 1/3");
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 600);
    assert_kind_totals(trace, KG_KIND_COPY, 1, 200);
    assert_true(kg_same_method(&trace->origin.metric, &kg_counted_time));
    assert_float_equal(table_counter(trace, "SQ_WAVES"), 64, 0);
    assert_int_equal(KG_LAST(trace->catalog.counters).kernel, launch_named(trace, "scale", 0)->kernel);
    assert_float_equal(KG_LAST(trace->catalog.counters).sum, 8, 0);
    kg_trace_free(trace);
}

static void rocprofiler_systems_ties_by_flow_and_spells_sizes_out(void **state) {
    (void)state;
    kg_trace *trace = read_and_free(encoded(
        "1{ 10:2 8:10 11{ 9:1 22'rocm_hip_api' 23'hipLaunchKernel' 47=1.5 } } 1{ 10:2 8:15 11{ 9:2 } }"
        "1{ 10:2 8:20 11{ 9:1 11:9 22'rocm_kernel_dispatch' 23'k' 47=1.5 4{ 10'node_id' 4:4 } 4{ 10'queue' "
        "3:1 }"
        " 4{ 10'workgroup_size' 6'(8,8,1)' } 4{ 10'grid_size' 6'(1032,520,1)' } } }" END(
            50) "1{ 10:2 60{ 1:7 10'GPU SQ_WAVES [0]' } } 1{ 10:2 8:20 11{ 9:4 11:7 "
                "22'rocm_counter_collection' 44=12 } }"
                "1{ 10:2 8:50 11{ 9:4 11:7 22'rocm_counter_collection' 30:0 } }"));
    assert_launch_is(trace, "k", 0, "20+30 on 4/1 grid 129,65,1 block 8,8,1 issued 10");
    assert_float_equal(table_counter(trace, "SQ_WAVES"), 12, 0);
    kg_trace_free(trace);
}

static void lost_device_work_is_a_cut(void **state) {
    (void)state;
    kg_buf bytes = encoded(BEGIN(10, "device_hip", "lost") BEGIN(20, "device_hip", "k") END(25));
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_TRUNCATED, "never end (1)");
    kg_trace *trace = recording_from(kg_buf_str(&bytes), &(kg_read_options){.allow_truncated = true});
    assert_kind_totals(trace, KG_KIND_KERNEL, 1, 5);
    assert_noted(trace, "truncated", "never end (1)");
    kg_trace_free(trace);
    kg_buf_free(&bytes);
    bytes = encoded(BEGIN(20, "device_hip", "k") END(25) "1{ 35{ 1{ 18:4 } } }");
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_TRUNCATED, "dropped events");
    kg_buf_free(&bytes);
    trace = read_and_free(encoded(END(5) BEGIN(20, "device_hip", "k") END(25)));
    assert_noted(trace, "lost-events", "never began");
    kg_trace_free(trace);
}

static void reversed_and_nested_slices_never_go_negative(void **state) {
    (void)state;
    kg_trace *trace = read_and_free(encoded(BEGIN(100, "kernel_dispatch", "outer") END(1000) BEGIN(
        200, "kernel_dispatch", "inner") END(300) BEGIN(2000, "kernel_dispatch", "reversed") END(1900)));
    assert_kind_totals(trace, KG_KIND_KERNEL, 3, 1000);
    assert_launch_is(trace, "reversed", 0, "2000+0 on 0/ impossible");
    kg_trace_free(trace);
}

static void writers_keep_their_own_names_and_slices(void **state) {
    (void)state;
    kg_trace *trace = read_and_free(encoded("1{ 10:2 12{ 2{ 1:1 2'a' } } } 1{ 10:3 12{ 2{ 1:1 2'b' } } }"
                                            "1{ 10:2 8:10 11{ 9:1 11:9 22'kernel_dispatch' 10:1 } } 1{ 10:3 "
                                            "8:100 11{ 9:1 11:9 22'kernel_dispatch' 10:1 } }"
                                            "1{ 10:2 8:11 11{ 9:2 11:9 } } 1{ 10:3 8:120 11{ 9:2 11:9 } }"
                                            "1{ 10:2 13:1 8:200 12{ 2{ 1:1 2'c' } } 11{ 9:1 11:9 "
                                            "22'kernel_dispatch' 10:1 4{ 10'SQ_WAVES' 5=6 } } }" END(500)));
    assert_int_equal(launch_named(trace, "a", 0)->duration, 1);
    assert_int_equal(launch_named(trace, "b", 0)->duration, 20);
    assert_int_equal(launch_named(trace, "c", 0)->duration, 300);
    assert_float_equal(table_counter(trace, "SQ_WAVES"), 6, 0);
    kg_trace_free(trace);
}

static void host_functions_stand_in_only_without_gpu_work(void **state) {
    (void)state;
#define HOST_CALLS \
    BEGIN(0, "host", "main") BEGIN(10, "pthread", "join") BEGIN(20, "host", "solve") END(50) END(60) END(100)
    kg_trace *trace = read_and_free(encoded(HOST_CALLS));
    assert_int_equal(launch_named(trace, "main", 0)->duration, 70);
    assert_true(kg_same_method(&trace->origin.metric, &kg_host_time));
    kg_trace_free(trace);
    trace = read_and_free(encoded(HOST_CALLS BEGIN(200, "rocm_hip", "hipLaunchKernel") END(210)));
    assert_kind_totals(trace, KG_KIND_HOST, 0, 0);
    assert_int_equal(trace->gpu_launch_calls, 1);
    kg_trace_free(trace);
}

static void deflated_packets_are_read(void **state) {
    (void)state;
    kg_buf plain = encoded_sample("perfetto/omnitrace.txt"), packet = {0}, bytes = {0};
    char packed[2048];
    uLongf size = sizeof packed;
    assert_int_equal(compress((Bytef *)packed, &size, (const Bytef *)plain.data, plain.len), Z_OK);
    test_add_wire_bytes(&packet, 50, (kg_str){packed, size});
    test_add_wire_bytes(&bytes, 1, kg_buf_str(&packet));
    kg_trace *trace = read_and_free(bytes);
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 600);
    kg_trace_free(trace);
    kg_buf_free(&plain);
    kg_buf_free(&packet);
}

static void damage_is_refused(void **state) {
    (void)state;
    kg_buf bytes = encoded_sample("perfetto/rocprofv3.txt");
    kg_str cut = {bytes.data, bytes.len - 1};
    assert_recording_refused(cut, KG_ERR_TRUNCATED, "inside a packet");
    kg_trace *trace = recording_from(cut, &(kg_read_options){.allow_truncated = true});
    assert_kind_totals(trace, KG_KIND_KERNEL, 1, 500);
    kg_trace_free(trace);
    kg_buf_lit(&bytes, "\x0a\x02\x0f\x01");
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_MALFORMED, "not valid protobuf");
    bytes.data[bytes.len - 4] = 'x';
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_MALFORMED, "no packet starts here");
    kg_buf_free(&bytes);
    bytes = encoded(BEGIN(1, "device_hip", "k") END(18446744073709551615));
    assert_recording_refused(kg_buf_str(&bytes), KG_ERR_MALFORMED, "beyond 73 years");
    kg_buf_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(protobuf_tells_cut_from_broken),
        cmocka_unit_test(rocprofv3_reads_alike_in_chunks_of_any_size),
        cmocka_unit_test(omnitrace_has_stray_zeros_barriers_and_running_sums),
        cmocka_unit_test(rocprofiler_systems_ties_by_flow_and_spells_sizes_out),
        cmocka_unit_test(lost_device_work_is_a_cut),
        cmocka_unit_test(reversed_and_nested_slices_never_go_negative),
        cmocka_unit_test(writers_keep_their_own_names_and_slices),
        cmocka_unit_test(host_functions_stand_in_only_without_gpu_work),
        cmocka_unit_test(deflated_packets_are_read),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
