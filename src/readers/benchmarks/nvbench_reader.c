/* NVBench's --json output: a row for each state of each benchmark, judged by its mean. */
#include "readers/benchmarks/document.h"
#include "readers/recorder.h"

static kg_score sniff(kg_str head) {
    return kg_has_benchmarks(head) && (kg_has_key(head, "is_skipped") || kg_has_key(head, "sm_version") ||
                                       kg_has_key(head, "nvbench"))
               ? KG_SURE
               : KG_NO;
}

static bool value_of(json_object *summary, double *value) {
    json_object *data = kg_member(summary, "data");
    for (size_t i = 0; i < kg_item_count(data); i++) {
        json_object *item = json_object_array_get_idx(data, i);
        if (kg_item_count(data) == 1 || kg_str_is(kg_member_text(item, "name"), "value"))
            return kg_number_in(kg_member(item, "value"), value);
    }
    return false;
}

/* The value whose tag is `prefix` and then `rest`, or -1. */
static double tagged(json_object *summaries, const char *prefix, const char *rest) {
    for (size_t i = 0; i < kg_item_count(summaries); i++) {
        json_object *summary = json_object_array_get_idx(summaries, i);
        kg_str tag = kg_member_text(summary, "tag");
        double value = 0;
        if (kg_str_take_prefix(&tag, prefix) && kg_str_is(tag, rest) && value_of(summary, &value))
            return value;
    }
    return -1;
}

static bool has_tag(json_object *summaries, const char *prefix) {
    for (size_t i = 0; i < kg_item_count(summaries); i++)
        if (kg_str_starts(kg_member_text(json_object_array_get_idx(summaries, i), "tag"), prefix))
            return true;
    return false;
}

static double nanoseconds(json_object *summaries, const char *prefix, const char *statistic) {
    enum { LONGEST_SECONDS = 1000000000 };
    double seconds = tagged(summaries, prefix, statistic);
    return seconds > 0 && seconds < LONGEST_SECONDS ? seconds * 1e9 : 0;
}

static bool fill_summary(double calls, double mean_seconds, double spread, kg_summary *summary) {
    if (calls < 1 || calls > UINT32_MAX || mean_seconds < 0)
        return false;
    *summary = (kg_summary){.calls = (uint64_t)calls, .mean = mean_seconds * 1e9};
    summary->deviation = spread > 0 ? spread * summary->mean : 0;
    return true;
}

/* Isolated launches where there are any, else back-to-back ones, else the time of a CPU-only benchmark. */
static bool summarise(json_object *summaries, kg_summary *summary) {
    static const char *const families[][2] = {{"nv/cold/", "nv/cold/time/gpu/"},
                                              {"nv/batch/", "nv/batch/time/gpu/"},
                                              {"nv/cpu_only/", "nv/cpu_only/time/cpu/"}};
    for (size_t i = 0; i < KG_COUNT(families); i++) {
        const char *time = families[i][1];
        if (!has_tag(summaries, time))
            continue;
        if (!fill_summary(tagged(summaries, families[i][0], "sample_size"), tagged(summaries, time, "mean"),
                          tagged(summaries, time, "stdev/relative"), summary))
            return false;
        summary->median = nanoseconds(summaries, time, "median");
        summary->least = nanoseconds(summaries, time, "min");
        summary->most = nanoseconds(summaries, time, "max");
        return true;
    }
    return false;
}

static double titled(json_object *summaries, const char *title) {
    double value = 0;
    return kg_number_in(kg_member(kg_member(kg_member(summaries, title), "value"), "value"), &value) ? value
                                                                                                     : -1;
}

/* Before 2022, states and summaries were objects, keyed by their titles. */
static bool summarise_titled(json_object *summaries, kg_summary *summary) {
    double calls = titled(summaries, "Number of Samples (Cold)"),
           mean = titled(summaries, "Average GPU Time (Cold)");
    return fill_summary(calls, mean, titled(summaries, "GPU Relative Standard Deviation (Cold)"), summary);
}

static void read_counters(kg_trace *to, uint32_t kernel, json_object *summaries) {
    for (size_t i = 0; i < kg_item_count(summaries); i++) {
        json_object *summary = json_object_array_get_idx(summaries, i);
        kg_str tag = kg_member_text(summary, "tag");
        double value = 0;
        if (kg_str_starts(tag, "nv/cupti/") && !kg_str_ends(tag, "walltime") && value_of(summary, &value))
            kg_catalog_count(&to->catalog, kernel, tag, value, 1);
    }
}

static void mark_device_used(kg_trace *to, json_object *state) {
    const char *id = json_object_get_string(kg_member(state, "device"));
    uint32_t device = kg_intern_find(&to->catalog.device_ids, kg_str_of(id ? id : ""));
    if (device != KG_NO_ID)
        to->catalog.devices.items[device].used = true;
}

static kg_status read_state(kg_harness *harness, kg_str name, json_object *state) {
    json_object *summaries = kg_member(state, "summaries");
    kg_summary summary;
    if (json_object_get_boolean(kg_member(state, "is_skipped"))) {
        /* An exception in a benchmark is reported as a skip with this reason. */
        kg_str reason = kg_member_text(state, "skip_reason");
        bool failed = kg_str_starts(reason, "Unexpected error");
        kg_add_unmeasured(harness, failed ? &harness->failed : &harness->skipped, name, reason);
        return KG_OK;
    }
    if (!summarise(summaries, &summary) && !summarise_titled(summaries, &summary)) {
        kg_add_unmeasured(harness, &harness->failed, name, KG_STR("no mean time"));
        return KG_OK;
    }
    summary.kernel = kg_trace_kernel(harness->to, KG_KIND_KERNEL, name);
    read_counters(harness->to, summary.kernel, summaries);
    mark_device_used(harness->to, state);
    return kg_add_benchmark(harness, summary);
}

static kg_status read_named_state(kg_harness *harness, kg_str title, kg_str axes, json_object *state) {
    kg_buf name = {0};
    kg_buf_printf(&name, "%.*s%s%.*s", KG_FMT(title), axes.len ? " " : "", KG_FMT(axes));
    kg_status status = read_state(harness, kg_buf_str(&name), state);
    kg_buf_free(&name);
    return status ? status : kg_trace_check(harness->to, KG_NOWHERE, harness->err);
}

static kg_status read_benchmark(kg_harness *harness, json_object *benchmark) {
    json_object *states = kg_member(benchmark, "states");
    kg_str title = kg_member_text(benchmark, "name");
    if (json_object_is_type(states, json_type_object)) {
        struct json_object_iterator at = json_object_iter_begin(states), end = json_object_iter_end(states);
        for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
            KG_TRY(read_named_state(harness, title, kg_str_of(json_object_iter_peek_name(&at)),
                                    json_object_iter_peek_value(&at)));
        return KG_OK;
    }
    if (states && !json_object_is_type(states, json_type_array))
        return kg_harness_malformed(harness, title, "has no list of states");
    for (size_t i = 0; i < kg_item_count(states); i++) {
        json_object *state = json_object_array_get_idx(states, i);
        KG_TRY(read_named_state(harness, title, kg_member_text(state, "name"), state));
    }
    return KG_OK;
}

static int64_t integer(json_object *object, const char *key) {
    return json_object_get_int64(kg_member(object, key));
}

static kg_status read_document(kg_harness *harness, json_object *root) {
    json_object *devices = kg_member(root, "devices"), *benchmarks = kg_member(root, "benchmarks");
    for (size_t i = 0; i < kg_item_count(devices); i++) {
        json_object *about = json_object_array_get_idx(devices, i);
        const char *architecture =
            kg_arena_printf(&harness->arena, "sm_%u", kg_narrow(integer(about, "sm_version")) / 10);
        kg_device *device = kg_record_device(harness->to, integer(about, "id"), kg_member_text(about, "name"),
                                             kg_str_of(architecture));
        device->compute_units = kg_narrow(integer(about, "number_of_sms"));
        device->peak_gigabytes = (double)integer(about, "global_memory_bus_bandwidth") / 1e9;
    }
    for (size_t i = 0; i < kg_item_count(benchmarks); i++)
        KG_TRY(read_benchmark(harness, json_object_array_get_idx(benchmarks, i)));
    return KG_OK;
}

static kg_status read_file(kg_source *in, const kg_read_options *options, kg_trace *to, kg_error *err) {
    (void)options;
    to->origin.producer = KG_STR("NVBench");
    to->origin.metric = kg_mean_time;
    return kg_read_harness(in, to, read_document, err);
}

const kg_reader kg_reader_nvbench = {"nvbench", sniff, read_file};
