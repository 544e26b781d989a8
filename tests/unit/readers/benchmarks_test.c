#include "readers/document.h"
#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"

#define GOOGLE(entries) "{\"context\": {\"num_cpus\": 1}, \"benchmarks\": [" entries "]}\n"
#define RUN(name, rest) "{\"name\": \"" name "\", \"real_time\": " rest "}"

static const kg_kernel *kernel_named(const kg_trace *trace, const char *name) {
    uint32_t id = kg_catalog_find_kernel(&trace->catalog, KG_KIND_KERNEL, kg_str_of(name));
    assert_int_not_equal(id, KG_NO_ID);
    return &trace->catalog.kernels.items[id];
}

static void nvbench_gives_a_mean_and_a_deviation_for_each_state(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("nvbench/sample.json");
    assert_true(kg_same_method(&trace->origin.metric, &kg_mean_time));
    assert_int_equal(kernel_named(trace, "copy Device=0 T=I8")->total, 2500500);
    assert_float_equal(trace->summaries.items[0].mean, 2500.5, 1e-3);
    assert_float_equal(trace->summaries.items[0].deviation, 50.01, 1e-3);
    assert_int_equal(kernel_named(trace, "copy Device=0 T=I16")->total, 40000);
    assert_int_equal(kernel_named(trace, "copy Device=0 T=F64")->calls, 0);
    assert_noted(trace, "skipped-benchmarks", "T=F64: Not a narrowing.");
    assert_str_is(used_device(trace)->model, "NVIDIA A100");
    assert_false(KG_LAST(trace->catalog.devices).used);
    kg_trace_free(trace);
}

static void nvbench_reports_states_that_failed(void **state) {
    (void)state;
    kg_buf text = {0};
    table_load_sample("nvbench/sample.json", &text);
    replace_once(&text, "Not a narrowing.", "Unexpected error: out of memory");
    /* Its batch time must not stand in, since that measures something else. */
    replace_once(&text, "2.5005e-06", "nan");
    kg_trace *trace = table_from_text(text.data);
    assert_noted(trace, "failed-benchmarks", "(2)");
    assert_kind_totals(trace, KG_KIND_KERNEL, 10, 40000);
    kg_trace_free(trace);
    kg_buf_free(&text);
}

static void google_keeps_fractions_and_takes_aggregates_last(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("google-benchmark/sample.json");
    assert_true(kg_same_method(&trace->origin.metric, &kg_repetition_time));
    const kg_kernel *add = kernel_named(trace, "BM_add");
    assert_int_equal(add->calls, 2);
    assert_float_equal(((double)add->total + add->fraction), 4.6, 1e-5);
    assert_int_equal(trace->summaries.count, 3);
    assert_float_equal(trace->summaries.items[0].mean, 2.2, 1e-5);
    assert_int_equal(kernel_named(trace, "BM_sort/8")->total, 5500);
    assert_float_equal(KG_LAST(trace->summaries).deviation, 20, 1e-5);
    assert_float_equal(table_counter(trace, "CYCLES"), 8, 0);
    assert_int_equal(kernel_named(trace, "BM_open")->calls, 0);
    assert_noted(trace, "failed-benchmarks", "BM_open: no NaN file");
    assert_int_equal(trace->catalog.kernels.count, 3);
    kg_trace_free(trace);
}

static void google_reads_old_files_and_program_output(void **state) {
    (void)state;
    kg_trace *trace =
        table_from_text("Running ./bench {fast}\n" GOOGLE(RUN("a", "990") "," RUN("a_mean", "990") "," RUN(
            "a_stddev",
            "-nan")) "done\n" GOOGLE(RUN("a",
                                         "1.1, \"time_unit\": \"us\"") "," RUN("b",
                                                                               "inf") "," RUN("c",
                                                                                              "0, "
                                                                                              "\"skipped\": "
                                                                                              "true")));
    assert_kind_totals(trace, KG_KIND_KERNEL, 2, 2090);
    assert_noted(trace, "failed-benchmarks", "b: real_time is not a time");
    assert_noted(trace, "skipped-benchmarks", "such as c");
    kg_trace_free(trace);
}

static void bad_files_are_refused(void **state) {
    (void)state;
    assert_recording_refused(KG_STR(GOOGLE(RUN("a", "1, \"time_unit\": \"cycles\""))), KG_ERR_MALFORMED,
                             "time_unit");
    assert_recording_refused(KG_STR(GOOGLE(RUN("a", "1e300"))), KG_ERR_MALFORMED, "beyond 73 years");
    assert_recording_refused(KG_STR(GOOGLE("7")), KG_ERR_MALFORMED, "has no name");
    assert_recording_refused(KG_STR(GOOGLE(RUN("a", "1 2"))), KG_ERR_MALFORMED, "broken JSON");
    kg_buf text = {0};
    table_load_sample("google-benchmark/sample.json", &text);
    for (size_t size = 100; size < text.len - 1; size += 29)
        assert_recording_refused((kg_str){text.data, size}, KG_ERR_TRUNCATED, "cut off");
    kg_buf_repeat(&text, '[', KG_MAX_DOCUMENT_VALUES);
    assert_recording_refused(kg_buf_str(&text), KG_ERR_LIMIT, "JSON values");
    kg_buf_repeat(&text, ' ', KG_MAX_DOCUMENT_BYTES);
    assert_recording_refused(kg_buf_str(&text), KG_ERR_LIMIT, "32");
    kg_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvbench_gives_a_mean_and_a_deviation_for_each_state),
        cmocka_unit_test(nvbench_reports_states_that_failed),
        cmocka_unit_test(google_keeps_fractions_and_takes_aggregates_last),
        cmocka_unit_test(google_reads_old_files_and_program_output),
        cmocka_unit_test(bad_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
