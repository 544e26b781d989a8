#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"

#define GEMM "gemm(float*, int)"
#define COUNTED(times)                                                                                     \
    "\"counter_collection\": [{\"dispatch_data\": {" times "\"dispatch_info\": {\"kernel_id\": 7}},"       \
    "\"records\": [{\"counter_id\": {\"handle\": 3}, \"value\": 10.0}, {\"counter_id\": {\"handle\": 3}, " \
    "\"value\": 20.0}]}]"
#define TIMES "\"start_timestamp\": 2000, \"end_timestamp\": 2500,"

static kg_buf sample(const char *from, const char *to) {
    kg_buf text = {0};
    table_load_sample("rocprofv3-json/sample.json", &text);
    if (from)
        replace_once(&text, from, to);
    return text;
}

static kg_trace *read_and_free(kg_buf text) {
    kg_trace *trace = recording_from(kg_buf_str(&text), NULL);
    kg_buf_free(&text);
    return trace;
}

static void records_get_their_names_in_chunks_of_any_size(void **state) {
    (void)state;
    kg_buf text = sample(NULL, NULL);
    for (size_t chunk = 1; chunk < 10000; chunk *= 7) {
        kg_error err;
        kg_trace *trace =
            table_try("input", kg_buf_str(&text), &(kg_source_options){.chunk_bytes = chunk}, NULL, &err);
        assert_non_null(trace);
        assert_launch_is(
            trace, GEMM, 0,
            "2000+500 on 2/1 grid 4,2,1 block 64,2,1 registers 40+8+32 shared 1536 scratch 16 issued 1500");
        assert_launch_is(trace, "MEMORY_COPY_DEVICE_TO_HOST", 0, "4000+200 on 2/ bytes 4096");
        assert_only_span(trace, &trace->ranges, "step", 1400, 1600);
        assert_str_is(used_device(trace)->model, "AMD Instinct MI300X");
        assert_int_equal(trace->catalog.kernels.count, 3);
        assert_int_equal(trace->gpu_launch_calls, 1);
        assert_int_equal(trace->origin.process, 25);
        kg_trace_free(trace);
    }
    kg_buf_free(&text);
}

static void a_counted_dispatch_is_timed_once(void **state) {
    (void)state;
    kg_trace *trace = read_and_free(sample("\"counter_collection\": []", COUNTED(TIMES)));
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 900);
    assert_float_equal(table_counter(trace, "SQ_WAVES"), 30, 0);
    assert_true(kg_same_method(&trace->origin.metric, &kg_counted_time));
    kg_trace_free(trace);
}

static void counters_alone_give_their_own_times_or_none(void **state) {
    (void)state;
    for (uint64_t timed = 0; timed < 2; timed++) {
        kg_buf text = sample("\"counter_collection\": []", timed ? COUNTED(TIMES) : COUNTED(""));
        replace_once(&text, "kernel_dispatch", "unheard_of");
        kg_trace *trace = read_and_free(text);
        assert_kind_totals(trace, KG_KIND_KERNEL, timed, timed ? 500 : 0);
        assert_true(kg_same_method(&trace->origin.metric, timed ? &kg_counted_time : &kg_no_time));
        kg_trace_free(trace);
    }
}

static void each_process_has_its_own_symbols_in_any_order(void **state) {
    (void)state;
    kg_trace *trace =
        read_and_free(sample("\n}]}", "}, {\"buffer_records\": {\"kernel_dispatch\": [{" TIMES
                                      "\"dispatch_info\": {\"kernel_id\": 7}}]},"
                                      "\"kernel_symbols\": [{\"kernel_id\": 7, \"kernel_name\": "
                                      "\"other.kd\"}], \"metadata\": {\"pid\": 26}}]}"));
    assert_int_equal(launch_named(trace, "other.kd", 0)->duration, 500);
    assert_kind_totals(trace, KG_KIND_KERNEL, 3, 1400);
    assert_int_equal(trace->origin.process, KG_UNKNOWN);
    kg_trace_free(trace);
}

static void damage_is_refused(void **state) {
    (void)state;
    kg_buf text = sample("\"end_timestamp\": 3400", "\"end_timestamp\": null");
    assert_recording_refused(kg_buf_str(&text), KG_ERR_MALFORMED,
                             "kernel_dispatch has no valid start and end");
    kg_buf_free(&text);
    text = sample("{\"kernel_id\": 7,", "{\"kernel_id\": 9,");
    assert_recording_refused(kg_buf_str(&text), KG_ERR_MALFORMED, "lacks the kernel");
    kg_buf_free(&text);
    text = sample(NULL, NULL);
    for (size_t size = 30; size < text.len - 1; size += 37)
        assert_recording_refused((kg_str){text.data, size}, KG_ERR_TRUNCATED, "cut off");
    kg_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_get_their_names_in_chunks_of_any_size),
        cmocka_unit_test(a_counted_dispatch_is_timed_once),
        cmocka_unit_test(counters_alone_give_their_own_times_or_none),
        cmocka_unit_test(each_process_has_its_own_symbols_in_any_order),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
