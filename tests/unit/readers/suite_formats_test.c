#include "readers/benchmarks/suite/units.h"
#include "support/recordings.h"
#include "support/tables.h"
#include "support/unit.h"

/* Such as "time 20 ns x5", with ^ where higher is better, ? where that is unknown, and in brackets on
 * request. */
static void describe_value(const kg_metric *metric, double mean, uint64_t count, bool witness, kg_buf *out) {
    static const char *const marks[] = {
        [KG_LOWER_IS_BETTER] = "", [KG_HIGHER_IS_BETTER] = "^", [KG_BETTER_UNKNOWN] = "?"};
    kg_buf_printf(out, " %s%s%s %g %s", metric->on_request ? "[" : "", metric->name.data,
                  marks[metric->better], mean, metric->unit.data);
    if (count > 1)
        kg_buf_printf(out, " x%d", (int)count);
    kg_buf_printf(out, "%s%s;", witness ? " witness" : "", metric->on_request ? "]" : "");
}

static void assert_suite_is(const kg_trace *trace, const char *expected) {
    const kg_catalog *catalog = &trace->catalog;
    kg_buf text = {0};
    assert_true(trace->origin.metric.of_suite);
    KG_EACH (kernel, catalog->kernels) {
        kg_buf_printf(&text, "%s:", kernel->name.data);
        if (kernel->calls)
            describe_value(&trace->origin.metric,
                           ((double)kernel->total + kernel->fraction) / (double)kernel->calls, kernel->calls,
                           false, &text);
        KG_EACH (figure, catalog->figures)
            if (figure->kernel == (uint32_t)(kernel - catalog->kernels.items))
                describe_value(&catalog->metrics.items[figure->metric], figure->mean, figure->count,
                               figure->witness, &text);
        kg_buf_char(&text, '\n');
    }
    assert_string_equal(text.data, expected);
    kg_buf_free(&text);
}

static const char *const readings[][2] = {
    {"google-benchmark/console.txt", "BM_copy/4096: time 49.65 ns x2; [cpu_time 49.4 ns x2 witness]; "
                                     "[bytes_per_second^ 8.29644e+10 bytes/s x2]; [rows? 2048  x2];\n"
                                     "sum<int, long>: time 13400 ns x2; [cpu_time 13350 ns x2 witness]; "
                                     "[items_per_second^ 1.494e+09 items/s x2]; [rows? 1  x2];\n"
                                     "BM_broken:\n"},
    {"google-benchmark/recorded.csv",
     "BM_copy/4096: time 49.6493 ns x2; [cpu_time 49.3759 ns x2 witness]; [bytes_per_second^ 8.29644e+10 "
     "bytes/s x2]; [rows? 2048  x2];\n"
     "sum<int, long>: time 13389.3 ns x2; [cpu_time 13387 ns x2 witness]; [items_per_second^ 1.494e+09 "
     "items/s x2]; [rows? 1  x2];\n"
     "BM_broken:\n"},
    {"google-benchmark/recorded.json",
     "BM_copy/4096: time 45.0276 ns x2; [cpu_time 44.8765 ns x2 witness]; [bytes_per_second^ 9.13319e+10 "
     "bytes/s x2]; [rows? 2048  x2];\n"
     "sum<int, long>: time 14353.3 ns x2; [cpu_time 13036.2 ns x2 witness]; [items_per_second^ "
     "1.53425e+09 items/s x2]; [rows? 1  x2];\n"
     "BM_broken:\n"},
    {"google-benchmark/tabular.txt", "BM_copy/4096: time 45.05 ns x2; [cpu_time 44.85 ns x2 witness]; "
                                     "[bytes_per_second^ 9.13319e+10 bytes/s x2]; [rows? 2048  x2];\n"
                                     "sum<int, long>: time 14350 ns x2; [cpu_time 13050 ns x2 witness]; "
                                     "[items_per_second^ 1.53426e+09 items/s x2]; [rows? 1  x2];\n"
                                     "BM_broken:\n"},
    {"hyperfine/sleep.csv", "sleep 0.01: time 1.12437e+07 ns; [cpu_time 1.02133e+06 ns];\n"
                            "sleep 0.02: time 2.12592e+07 ns; [cpu_time 1.043e+06 ns];\n"},
    {"hyperfine/sleep.json", "sleep 0.01: time 1.12437e+07 ns x3; [cpu_time 1.02133e+06 ns];\n"
                             "sleep 0.02: time 2.12592e+07 ns x3; [cpu_time 1.043e+06 ns];\n"},
    {"pytest-benchmark/recorded.json",
     "test_b.py::test_sum: time 15201 ns x5; [median_time 15270 ns]; [min_time 14344 ns];\n"
     "test_b.py::test_sort: time 25791.2 ns x5; [median_time 18308 ns]; [min_time 14519 ns];\n"},
    {"catch2/console.txt",
     "Fibonacci/fib 10: time 482.253 ns x10;\n"
     "Fibonacci/a rather long name that has to be wrapped over lines <20>: time 64077.9 ns x10;\n"
     "Fibonacci/deep/fib 10: time 1975.13 ns x10;\n"
     "Broken/throws:\n"},
    {"catch2/no_analysis.txt",
     "Fibonacci/fib 10: time 493.477 ns x10;\n"
     "Fibonacci/a rather long name that has to be wrapped over lines <20>: time 58531.3 ns x10;\n"
     "Fibonacci/deep/fib 10: time 1327.22 ns x10;\n"
     "Broken/throws:\n"},
    {"catch2/report.xml",
     "Fibonacci/fib 10: time 4335.66 ns x10;\n"
     "Fibonacci/a rather long name that has to be wrapped over lines <20>: time 60628.8 ns x10;\n"
     "Fibonacci/deep/fib 10: time 1248.13 ns x10;\n"
     "Broken/throws:\n"},
    {"perf-stat/fields.csv", "program: task-clock 8.427e+07 ns; [context-switches 35 ]; [cpu-migrations "
                             "0 ]; [page-faults 189 ];\n"},
    {"perf-stat/instructions.txt",
     "program: time 1.2069e+09 ns; [task-clock:u 1.2045e+09 ns]; [cycles:u 4.1002e+09 ]; instructions:u "
     "9e+09  witness; [branch-misses:u 12345 ];\n"},
    {"perf-stat/lines.json", "program: task-clock 7.97334e+07 ns; [context-switches 27 ]; "
                             "[cpu-migrations 0 ]; [page-faults 189 ];\n"},
    {"perf-stat/repeats.txt",
     "program: time 1.817e+08 ns x3; [task-clock 8.065e+07 ns x3]; [context-switches 36  x3]; "
     "[cpu-migrations 0  x3]; [page-faults 190  x3];\n"},
    {"bencher/results.json", "parse: latency 88 ns; throughput^ 5.5 ops/s;\n"
                             "binary: file-size 4096 bytes; score? 7 ;\n"},
    {"benchmark-action/custom.json", "decode: time 8.25e+06 ns; tokens/sec^ 120.5 tokens/sec;\n"
                                     "accuracy: Percent? 71.5 Percent;\n"},
    {"cutlass-profiler/gemm.csv",
     "cutlass_simt_sgemm_128x128_8x2_nn_align1 m=1024 n=1024 k=512 beta=0: time 250000 ns; [bandwidth^ "
     "31.25 GiB/s]; [GFLOPs^ 4303.36 GFLOP/s];\n"
     "cutlass_simt_sgemm_128x128_8x2_nn_align1 m=1024 n=1024 k=512 beta=1: time 500000 ns; [bandwidth^ "
     "23.4375 GiB/s]; [GFLOPs^ 2151.68 GFLOP/s];\n"
     "cutlass_tensorop_h1688gemm m=1024 n=1024 k=512:\n"},
    {"llama-bench/lines.jsonl", "llama 7B Q4_0 tg16 n_threads=4: tokens_per_second^ 8 tokens/s x3;\n"
                                "llama 7B Q4_0 tg16 n_threads=8: tokens_per_second^ 16 tokens/s x3;\n"},
    {"llama-bench/recorded.json", "llama ?B all F32 pp32: tokens_per_second^ 22856.6 tokens/s x3;\n"
                                  "llama ?B all F32 tg8: tokens_per_second^ 9941.93 tokens/s x3;\n"
                                  "llama ?B all F32 pp32 @ d16: tokens_per_second^ 22730.8 tokens/s x3;\n"
                                  "llama ?B all F32 tg8 @ d16: tokens_per_second^ 10767.6 tokens/s x3;\n"},
    {"llama-bench/table.csv", "llama 7B Q4_0 pp512: tokens_per_second^ 2400.5 tokens/s x5;\n"
                              "llama 7B Q4_0 tg128 @ d512: tokens_per_second^ 130 tokens/s x5;\n"},
    {"llama-bench/table.md", "llama 7B Q4_0 pp512: tokens_per_second^ 2400.5 tokens/s x5;\n"
                             "llama 7B Q4_0 tg128 @ d512: tokens_per_second^ 130 tokens/s x5;\n"},
    {"serving-benchmark/sglang.txt",
     "serving rate=8: median_e2e_latency 1.50025e+09 ns; completed^ 200 requests; [duration 2.5e+10 ns]; "
     "request_throughput^ 8 requests/s; output_throughput^ 1024 tokens/s; p99_ttft 9.025e+07 ns;\n"},
    {"serving-benchmark/vllm.json",
     "tiny-8b concurrency=16: mean_ttft 4.55e+07 ns; output_throughput^ 1280.5 tokens/s; "
     "request_throughput^ 10 requests/s; completed^ 200 requests; [duration 2e+10 ns]; [std_ttft 3e+06 "
     "ns]; p99_ttft 9.025e+07 ns;\n"},
    {"triton-report/printed.txt",
     "matmul-performance-TFLOPS M=256 N=256: cuBLAS^ 4.096 TFLOPS; Triton^ 4.68114 TFLOPS;\n"
     "matmul-performance-TFLOPS M=1024 N=1024: cuBLAS^ 99.8644 TFLOPS; Triton^ 95.3251 TFLOPS;\n"
     "softmax N=256: Triton^ 546.133 GB/s;\n"},
    {"triton-report/saved.csv", "size=4096: Triton? 8 ; Torch? 9.6 ;\n"
                                "size=8192: Triton? 19 ; Torch? 16 ;\n"},
    {"suite-csv/suite.csv", "attention dtype=fp16: time 11000 ns x2; tokens_per_second^ 2000 tokens/s "
                            "x2; Bandwidth^ 800.5 GB/s; score? 3  x2;\n"
                            "attention dtype=fp8: time 6000 ns; tokens_per_second^ 4000 tokens/s; "
                            "Bandwidth^ 900 GB/s; score? 2 ;\n"
                            "moe:\n"},
    {"nvbench/sample.csv", "copy Device=0 Elements=2^20: time 20000 ns x1000; batch_time 16000 ns x5000; "
                           "[cpu_time 25000 ns x1000]; [items_per_second^ 5.24288e+10 items/s]; "
                           "[bandwidth^ 4.1943e+11 bytes/s]; [bandwidth_utilization^ 27 %];\n"
                           "scan Device=0 T=I32: time 40000 ns x500; [cpu_time 45000 ns x500];\n"
                           "scan Device=0 T=F64:\n"},
    {"nvbench/sample.json",
     "copy Device=0 T=I8: time 2500.5 ns x1000; batch_time 1000 ns x7; [cpu_time 9000 ns x1000];\n"
     "copy Device=0 T=I16: time 4000 ns x10;\n"
     "copy Device=0 T=F64:\n"},

};

static void reads_every_sample(void **state) {
    (void)state;
    for (size_t i = 0; i < KG_COUNT(readings); i++) {
        kg_trace *trace = table_from_sample(readings[i][0]);
        assert_suite_is(trace, readings[i][1]);
        kg_trace_free(trace);
    }
}

static void assert_text_is(const char *text, const char *expected) {
    kg_trace *trace = table_from_text(text);
    assert_suite_is(trace, expected);
    kg_trace_free(trace);
}

static void titles_give_units_and_directions(void **state) {
    (void)state;
    static const struct {
        const char *title, *name, *unit;
        kg_better better;
    } cases[] = {
        {"time_us", "time", "us", KG_LOWER_IS_BETTER},
        {"Latency [ms]", "Latency", "ms", KG_LOWER_IS_BETTER},
        {"seconds", "time", "seconds", KG_LOWER_IS_BETTER},
        {"ms_per_token", "ms_per_token", "ms/token", KG_LOWER_IS_BETTER},
        {"peak_memory_mb", "peak_memory_mb", "mb", KG_LOWER_IS_BETTER},
        {"tokens_per_second", "tokens_per_second", "tokens/s", KG_HIGHER_IS_BETTER},
        {"throughput_tok_s", "throughput_tok_s", "tok/s", KG_HIGHER_IS_BETTER},
        {"Bandwidth (GB/s)", "Bandwidth", "GB/s", KG_HIGHER_IS_BETTER},
        {"requests per minute", "requests per minute", "requests/minute", KG_HIGHER_IS_BETTER},
        {"TFLOPS", "TFLOPS", "TFLOPS", KG_HIGHER_IS_BETTER},
        {"errors_per_second", "errors_per_second", "errors/s", KG_BETTER_UNKNOWN},
        {"bytes_per_cycle", "bytes_per_cycle", "bytes/cycle", KG_BETTER_UNKNOWN},
        {"time", "time", "", KG_BETTER_UNKNOWN},
        {"time_min", "time_min", "", KG_BETTER_UNKNOWN},
        {"score", "score", "", KG_BETTER_UNKNOWN},
    };
    kg_arena arena = {0};
    for (size_t i = 0; i < KG_COUNT(cases); i++) {
        kg_title title = kg_split_title(kg_str_of(cases[i].title), &arena);
        assert_str_is(title.name, cases[i].name);
        assert_str_is(title.unit, cases[i].unit);
        assert_int_equal(kg_better_by_unit(title.unit), cases[i].better);
    }
    kg_arena_free(&arena);
}

static void namesakes_stay_apart_and_repetitions_do_not(void **state) {
    (void)state;
    assert_text_is(
        "Benchmark  Time  CPU  Iterations\n"
        "fill 200 ns 2 ns 10\nfill 60 ns 2 ns 10\n"
        "reduce_mean 7 ns 2 ns 10\nreduce_median 8 ns 2 ns 10\n"
        "sum_mean 5 ns 2 ns 3\nsum_median 5 ns 2 ns 3\nsum_stddev 1 ns 0 ns 3\nsum_max 6 ns 2 ns 3\n",
        "fill: time 200 ns; [cpu_time 2 ns];\nfill #2: time 60 ns; [cpu_time 2 ns];\n"
        "reduce_mean: time 7 ns; [cpu_time 2 ns];\nreduce_median: time 8 ns; [cpu_time 2 ns];\n"
        "sum: time 5 ns x3; [cpu_time 2 ns x3];\n");
    assert_text_is("{\"benchmarks\": [{\"name\": \"a\", \"family_index\": 0, \"real_time\": 9},"
                   "{\"name\": \"a\", \"family_index\": 0, \"real_time\": 11},"
                   "{\"name\": \"a\", \"family_index\": 1, \"real_time\": 2}]}",
                   "a: time 10 ns x2;\na #2: time 2 ns;\n");
}

static void every_output_names_the_same_processor(void **state) {
    (void)state;
    static const char *const samples[] = {"google-benchmark/recorded.json", "google-benchmark/recorded.csv",
                                          "google-benchmark/console.txt"};
    for (size_t i = 0; i < KG_COUNT(samples); i++) {
        kg_trace *trace = table_from_sample(samples[i]);
        assert_str_is(used_device(trace)->model, "2 CPUs, L1 48 KiB, L2 1280 KiB, L3 49152 KiB");
        assert_noted(trace, "failed-benchmarks", "BM_broken: no device");
        kg_trace_free(trace);
    }
}

static void a_history_has_a_run_for_each_commit(void **state) {
    (void)state;
    kg_trace *trace = table_from_sample("benchmark-action/data.js");
    assert_suite_is(trace, "C++/BM_sum: time 900 ns;\n");
    assert_str_is(trace->origin.commit, "aaaa111");
    assert_int_equal(trace->origin.date, 1767261600);
    assert_int_equal(trace->later_runs.count, 1);
    const kg_trace *later = trace->later_runs.items[0];
    assert_suite_is(later, "C++/BM_sum: time 1500 ns;\nModel/accuracy: Percent^ 71.5 Percent;\n");
    assert_int_equal(later->origin.date, 1767348000);
    kg_trace_free(trace);
}

static void plain_suites_take_units_from_cells_and_rows(void **state) {
    (void)state;
    assert_text_is("Benchmark;Time\na;1,5 ms\nb;20 us\n", "a: Time 1.5e+06 ns;\nb: Time 20000 ns;\n");
    assert_text_is("benchmark,metric,value,unit\na,latency,2,us\na,rate,9,GB/s\n",
                   "a: latency 2000 ns; rate^ 9 GB/s;\n");
    assert_table_refused("benchmark,time_us,n\na,1,1\nb,slow,1\n", KG_ERR_MALFORMED, 3, "not a number");
    assert_table_refused("benchmark;time_us\na;1,234\n", KG_ERR_MALFORMED, 2, "ambiguous");
    assert_table_refused("benchmark,time_us\na,-1\n", KG_ERR_MALFORMED, 2, "negative");
    assert_table_refused("benchmark,score\na,0\n", KG_ERR_MALFORMED, 0, "zero throughout");
    kg_buf wide = {0};
    kg_buf_lit(&wide, "benchmark,metric,value\n");
    for (int i = 0; i <= 1000; i++)
        kg_buf_printf(&wide, "a,m%d,1\n", i);
    assert_table_refused(wide.data, KG_ERR_LIMIT, 1002, "1000 metrics");
    kg_buf_free(&wide);
}

static void files_read_the_same_as_people_save_them(void **state) {
    (void)state;
    assert_text_is("Vector add\n\nsize;Triton (GB/s);\n4096,000000;8,500000;\n",
                   "size=4096: Triton^ 8.5 GB/s;\n");
    assert_text_is("\"1.5\", \"msec\", \"task-clock\", \"1500000\", \"100.00\"\n",
                   "program: task-clock 1.5e+06 ns;\n");
    assert_text_is("7,,cpu/event=1,umask=2/u,1500000,100.00,,\n", "program: cpu/event=1,umask=2/u 7 ;\n");
    assert_text_is("Runtime,K,Status,Disposition,Operation,OperationKind,Provider,M\n2,8.0,success,passed,op,"
                   "gemm,CUTLASS,4\n",
                   "op m=4 k=8: time 2e+06 ns;\n");
}

static void cut_files_are_refused(void **state) {
    (void)state;
    static const char *const cuts[][2] = {
        {"google-benchmark/console.txt", "48.9 ns"}, {"catch2/console.txt", "12.0993"},
        {"catch2/report.xml", "<Section"},           {"perf-stat/repeats.txt", "seconds time"},
        {"serving-benchmark/sglang.txt", "P99"},     {"triton-report/printed.txt", "95.32"},
        {"hyperfine/sleep.json", "exit_codes"},      {"benchmark-action/data.js", "\"Model\""},
    };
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
        cmocka_unit_test(reads_every_sample),
        cmocka_unit_test(titles_give_units_and_directions),
        cmocka_unit_test(namesakes_stay_apart_and_repetitions_do_not),
        cmocka_unit_test(every_output_names_the_same_processor),
        cmocka_unit_test(a_history_has_a_run_for_each_commit),
        cmocka_unit_test(plain_suites_take_units_from_cells_and_rows),
        cmocka_unit_test(files_read_the_same_as_people_save_them),
        cmocka_unit_test(cut_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
