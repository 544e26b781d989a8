#include "readers/nearest.h"

#include <stdio.h>

static const kg_known_format documents[] = {
    {"a Chrome trace", "prof.export_chrome_trace(PATH)", "traceEvents|ph|ts|dur|pid|tid"},
    {"Google Benchmark's JSON", "--benchmark_out=FILE",
     "benchmarks|real_time|cpu_time|time_unit|iterations|context"},
    {"NVBench's JSON", "--json FILE", "benchmarks|states|summaries|devices|axes"},
    {"pytest-benchmark's JSON", "pytest --benchmark-json FILE",
     "benchmarks|machine_info|stats|fullname|rounds"},
    {"hyperfine's JSON", "hyperfine --export-json FILE", "results|command|mean|stddev|times"},
    {"github-action-benchmark's custom JSON", "a list of {\"name\", \"unit\", \"value\"}", "name|unit|value"},
    {"Bencher's metric format", "{\"benchmark\": {\"latency\": {\"value\": 88}}}",
     "latency|value|lower_value|upper_value"},
    {"the JSON of vLLM's or SGLang's serving benchmark", "vllm bench serve --save-result",
     "request_throughput|output_throughput|mean_ttft_ms|median_itl_ms|completed"},
    {"llama-bench's JSON", "llama-bench -o json", "avg_ts|n_prompt|n_gen|model_type|samples_ts"},
    {"trtexec's profile", "trtexec --exportProfile=FILE", "count|name|timeMs|averageMs|percentage"},
    {"a Proton profile", "proton -n NAME script.py", "children|frame|metrics|time (ns)"},
    {"rocprofv3's JSON", "rocprofv3 --kernel-trace --output-format json",
     "rocprofiler-sdk-tool|buffer_records|kernel_dispatch|agents"},
};

static const kg_known_format texts[] = {
    {"a plain CSV of launches", "a row for each launch, under name and duration_us (or _ns, _ms, _s)",
     "name|duration"},
    {"a plain CSV of benchmarks", "a column titled benchmark, and one for each metric, such as time_us",
     "benchmark|time"},
    {"rocprof's results.csv", "rocprof --timestamp on", "KernelName|BeginNs|EndNs|gpu-id|queue-id"},
    {"rocprof's statistics", "rocprof --stats", "Name|Calls|TotalDurationNs|AverageNs|Percentage"},
    {"rocprofv3's kernel trace", "rocprofv3 --kernel-trace --output-format csv",
     "Kernel_Name|Start_Timestamp|End_Timestamp|Agent_Id|Queue_Id"},
    {"rocprofv3's counters", "rocprofv3 --pmc COUNTER --output-format csv",
     "Kernel_Name|Counter_Name|Counter_Value|Dispatch_Id"},
    {"an nsys summary of kernels", "nsys stats -r cuda_gpu_kern_sum -f csv",
     "Total Time|Instances|Name|Avg|Med|StdDev"},
    {"an nsys trace", "nsys stats -r cuda_gpu_trace -f csv", "Start|Duration|Name|GrdX|BlkX|Strm"},
    {"nvprof's summary", "nvprof --csv --log-file FILE", "Time(%)|Calls|Avg|Name|GPU activities"},
    {"Nsight Compute's CSV", "ncu --csv", "Kernel Name|Metric Name|Metric Unit|Metric Value|Section Name"},
    {"Ascend's op_summary", "msprof --export=on", "Op Name|OP Type|Task Type|Task Start Time|Task Duration"},
    {"Google Benchmark's CSV", "--benchmark_out=FILE --benchmark_out_format=csv",
     "name|iterations|real_time|cpu_time|time_unit"},
    {"Google Benchmark's console output", "--benchmark_out=FILE",
     "Benchmark|Iterations|Run on (|CPU Caches|Load Average"},
    {"NVBench's CSV", "--csv FILE, or --json FILE", "Device Name|Skipped|Samples|GPU Time|Batch GPU|Noise"},
    {"hyperfine's CSV", "hyperfine --export-csv FILE", "command|mean|stddev|median|user|system"},
    {"hyperfine's export", "hyperfine --export-json FILE", "Time (mean|Range (min|Mean [|Relative"},
    {"pytest-benchmark's JSON", "pytest --benchmark-json FILE",
     "machine_info|Name (time in|Outliers|Rounds|IQR"},
    {"cutlass_profiler's CSV", "cutlass_profiler --output=NAME",
     "Provider|OperationKind|Disposition|Runtime|GFLOPs"},
    {"llama-bench's table", "llama-bench -o json", "model|test|t/s|backend|ngl"},
    {"the report of vLLM's or SGLang's serving benchmark", "vllm bench serve --save-result",
     "Serving Benchmark Result|Successful requests|Request throughput|TTFT"},
    {"Catch2's benchmarks", "--reporter xml", "benchmark name|samples|low mean|std dev|Catch2"},
    {"perf stat's output", "perf stat -o FILE",
     "Performance counter stats|task-clock|instructions|seconds time elapsed"},
    {"perf's report", "perf report --stdio", "Overhead|Symbol|Shared Object|Event count"},
};

static bool has_mark(kg_str opening, kg_str mark, bool as_key) {
    char text[64];
    snprintf(text, sizeof text, as_key ? "\"%.*s\"" : "%.*s", KG_FMT(mark));
    return kg_str_has_any_case(opening, text);
}

const kg_known_format *kg_nearest_format(kg_str opening, kg_buf *lacking) {
    bool is_json = kg_str_starts(opening, "{") || kg_str_starts(opening, "[");
    const kg_known_format *known = is_json ? documents : texts, *nearest = NULL;
    double best = 0;
    for (size_t i = 0; i < (is_json ? KG_COUNT(documents) : KG_COUNT(texts)); i++) {
        double found = 0, all = 0;
        for (kg_str marks = kg_str_of(known[i].marks); marks.len; all++)
            found += has_mark(opening, kg_str_split(&marks, '|'), is_json);
        double score = found * found / all; /* many marks, and few that are missing */
        if (found >= 2 && score > best)
            best = score, nearest = &known[i];
    }
    for (kg_str marks = kg_str_of(nearest ? nearest->marks : ""); marks.len;) {
        kg_str mark = kg_str_split(&marks, '|');
        if (!has_mark(opening, mark, is_json))
            kg_buf_printf(lacking, "%s%.*s", lacking->len ? ", " : "", KG_FMT(mark));
    }
    return nearest;
}
